# Every ROS name that the nodes use. robot.namespace goes before each.
topics:
  # The rover: the Space ROS Curiosity demo, or rover_sim.
  move_forward: /move_forward
  turn_left: /turn_left
  turn_right: /turn_right
  move_stop: /move_stop
  mast_open: /mast_open
  mast_close: /mast_close
  mast_rotate: /mast_rotate
  cmd_vel: /cmd_vel  # This and the next get only zeros, when move_stop has no effect.
  wheel_commands: /wheel_velocity_controller/commands
  joint_states: /joint_states
  odometry: /model/curiosity_mars_rover/odometry
  image_compressed: /image_raw/compressed
  image_raw: /image_raw  # Used when no compressed frames come.
  world_frame: odom  # Of places, zones and checks. Unless you name it, it is map where TF has one.
  base_frame: base_footprint
  tilt_joint: mast_p_joint
  pan_joint: mast_02_joint
  wheel_joints:  # In the order of wheel_commands.
    - front_wheel_L_joint
    - middle_wheel_L_joint
    - back_wheel_L_joint
    - front_wheel_R_joint
    - middle_wheel_R_joint
    - back_wheel_R_joint

  # This package.
  adapter: /adapter  # The prefix of its services.
  settings: /curiosity_bt/settings  # The prefix under which each node announces its own.
  heartbeat: /adapter/heartbeat
  lease: /supervisor/lease
  mission: /supervisor/mission
  abort: /supervisor/abort
  approve: /supervisor/approve
  pause: /supervisor/pause
  resume: /supervisor/resume
  hint: /supervisor/hint
  decision: /supervisor/decision  # This and the next serve `curiosity-bt mcp --ros`.
  trace_pictures: /trace/pictures
  trace_events: /trace/events
  capture_and_score: /capture_and_score
  capture_image: /capture/image_raw/compressed
  markers: /visualization_marker_array
  capture_panel: /visualizer/capture
  trace_panel: /visualizer/trace

# The nodes. Times are in wall time, but for frame_wait_s.
ros:
  pose_source: tf           # tf or odometry. Without tf2_ros, it is odometry.
  age_from: stamp           # Or arrival, for a robot whose clock cannot be set. A delay then goes unseen.
  wheel_radius_m: 0.242647
  lease_s: 0.5              # A drive is stopped when the supervisor, or the adapter, is silent for this long.
  manual_drive_s: 10.0      # A drive that holds no lease ends after this long, but for a joystick's on cmd_vel.
  escalate_s: 0.5           # A stop with no effect goes on to cmd_vel after this long, and then to the wheels.
  startup_timeout_s: 60.0   # How long the supervisor waits for the rover and the other nodes.
  discovery_s: 2.0          # How long DDS takes to find a node. rover_sim listens this long for another rover.
  frame_wait_s: 2.5         # On both clocks. How long a capture waits for a frame and a pose.
  font: null                # A font file for the Trace panel. null asks fontconfig for one with Japanese.
