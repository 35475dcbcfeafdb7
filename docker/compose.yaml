# Runs beside the Space ROS Curiosity demo's own compose project, which needs no change.
# scripts/run_demo.sh supplies the variables.
name: curiosity_bt

services:
  curiosity_bt:
    image: curiosity_bt:${ROS_DISTRO:-jazzy}
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        ROS_DISTRO: ${ROS_DISTRO:-jazzy}
        USER_ID: ${USER_ID:-1000}
        GROUP_ID: ${GROUP_ID:-1000}
    command: [ros2, launch, curiosity_bt, bt_demo.launch.py, "rover:=curiosity", "use_rviz:=true", "use_viewer:=true"]
    network_mode: host  # As the demo's containers, so that DDS finds them.
    init: true
    # `ros2 launch` passes SIGINT on to its nodes, which then stop the rover.
    stop_signal: SIGINT
    stop_grace_period: 20s
    shm_size: 512m  # The viewer is a Chromium.
    environment:
      RMW_IMPLEMENTATION: rmw_cyclonedds_cpp
      ROS_DOMAIN_ID: ${DEMO_DOMAIN_ID:-0}  # The demo's containers are in 0, whatever the shell says.
      # From --env-file or the shell, when the container starts. They are in no image.
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
      OPENAI_MODEL: ${OPENAI_MODEL:-}
      DISPLAY: ${DISPLAY:-:0}
      QT_QPA_PLATFORM: xcb  # RViz has no Wayland support. WSLg serves X11 too.
      QT_X11_NO_MITSHM: "1"
      LIBGL_ALWAYS_SOFTWARE: "1"
      QTWEBENGINE_DISABLE_SANDBOX: "1"  # Chromium's own sandbox cannot start in an unprivileged container.
    volumes:
      - ../runs:/home/rover/runs
      - ${CONFIG_DIR:-../config}:/home/rover/config:ro
      - ${X11_SOCKETS:-/tmp/.X11-unix}:/tmp/.X11-unix:ro
