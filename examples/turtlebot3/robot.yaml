# curiosity-bt run --config examples/turtlebot3
robot:
  profile: diff_drive
  base:
    speed_mps: 0.2
    turn_rate_radps: 0.5
    track_m: 0.16
    stamped: true  # TurtleBot 3 takes TwistStamped from Jazzy on, and Twist before.
