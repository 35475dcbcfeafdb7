# The robot. A profile from profiles/ lies over all the defaults, and your own files lie over that.
robot:
  profile: curiosity    # Or diff_drive: a robot with /cmd_vel and /odom, such as a TurtleBot.
  namespace: ""         # Such as robot1. It goes before every ROS name, the robot's and ours.
  max_correction_m: 1.0  # A localiser may move the pose in `map` by this much at once. More is a jump.
  mast_yaw_rad: 0.5236  # How the camera is mounted: at a pan of 0, it looks this far to the left.

  base:                 # Curiosity's services set their own speeds, so there these only size the zones' margin.
    speed_mps: 0.49
    turn_rate_radps: 0.5
    track_m: 0.3        # Between the wheels. It makes a turn in place count as motion.
    radius_m: null      # The footprint, which zones keep out or in. null is 1.9 for curiosity, 0.13 for diff_drive.
    braking_mps2: 1.0   # How quickly its wheels slow down at least. Zones allow for that. An embedded diff_drive
                        # brakes just so.
    stamped: false      # Whether cmd_vel takes TwistStamped, and not Twist.
    navigate: null      # A NavigateToPose action, such as navigate_to_pose. go_to then hands its route to that.

  parts:                # Add your own, with the arm's keys. The mast's joints and services are in topics.yaml.
    arm:
      enabled: true
      joints: [arm_01_joint, arm_02_joint, arm_03_joint, arm_04_joint, arm_tools_joint]
      poses:
        stowed: [-1.57, -0.4, -1.1, -1.57, -1.57]
        open: [0, -0.5, 3, 1, 0]
      commands: {open: /open_arm, stowed: /close_arm}  # Services of the type std_srvs/Empty or Trigger.
      tolerance_rad: 0.1
      timeout_s: 10.0
      start: null       # Its pose on the embedded rover. null is the first. The arm has sim.start_arm.

  signals:              # Numbers for guards, checks and plans. The Trace holds those that a guard or a check names.
    battery:
      topic: /battery_state
      type: sensor_msgs/msg/BatteryState
      field: percentage
      scale: 1.0        # Each reading is multiplied by this. Use 0.01 for a robot that sends 0 to 100.
      max_age_s: 25.0   # An older reading is stale, and refuses. Some robots report only every 10 s.
      start: 1.0        # The embedded rover's value is start + per_m * metres + per_s * seconds, after scaling.
      per_m: -0.01
      per_s: 0.0
