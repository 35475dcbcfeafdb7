cmake_minimum_required(VERSION 3.20)
project(curiosity_bt)

# The .venv that `make demo` leaves in the checkout cannot build interfaces: it lacks ROS's generators, and
# CMake exports no headers from a source folder. If it is active, build with the Python that it was made from.
if(NOT Python3_EXECUTABLE AND DEFINED ENV{VIRTUAL_ENV})
  file(REAL_PATH "$ENV{VIRTUAL_ENV}" active_venv)
  file(REAL_PATH "${CMAKE_CURRENT_SOURCE_DIR}/.venv" own_venv)
  if(active_venv STREQUAL own_venv)
    file(REAL_PATH "${own_venv}/bin/python3" base_python)
    set(Python3_EXECUTABLE "${base_python}" CACHE FILEPATH "The Python that builds the interfaces")
    set(PYTHON_EXECUTABLE "${base_python}" CACHE FILEPATH "The same, as Humble names it")
  endif()
endif()

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)

# This also installs the Python package curiosity_bt (an empty __init__.py, srv/, action/) and puts it on
# PYTHONPATH. So there is no ament_python_install_package() here: a second one is a fatal error.
rosidl_generate_interfaces(${PROJECT_NAME}
  action/Mission.action
  srv/Approve.srv
  srv/CaptureAndScore.srv
  DEPENDENCIES builtin_interfaces)

# The code folders join that package. No trailing slashes: the folders themselves are installed.
install(DIRECTORY agent api behaviors cli common config evaluation migration missions nodes plans review rover safety
  sim tracing trees world
  DESTINATION ${PYTHON_INSTALL_DIR}/${PROJECT_NAME}
  PATTERN "__pycache__" EXCLUDE
  PATTERN "*.pyc" EXCLUDE
  PATTERN ".env" EXCLUDE)
install(FILES launch/bt_demo.launch.py DESTINATION share/${PROJECT_NAME}/launch)
install(FILES config/bt_demo.rviz DESTINATION share/${PROJECT_NAME}/config)

foreach(EXECUTABLE adapter capture curiosity-bt rover_sim supervisor visualizer)
  configure_file(scripts/executable.in bin/${EXECUTABLE} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/bin/${EXECUTABLE} DESTINATION lib/${PROJECT_NAME})
endforeach()
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/bin/curiosity-bt DESTINATION bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
