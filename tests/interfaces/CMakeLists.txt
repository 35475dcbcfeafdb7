cmake_minimum_required(VERSION 3.20)
project(curiosity_bt_test_interfaces)

find_package(ament_cmake REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(rosidl_default_generators REQUIRED)
rosidl_generate_interfaces(${PROJECT_NAME} action/Navigate.action DEPENDENCIES geometry_msgs)
ament_package()
