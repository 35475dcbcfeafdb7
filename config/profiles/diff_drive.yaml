# A robot with two driven wheels, a fixed camera and no joints. The speeds suit a TurtleBot 3 Burger.
robot:
  mast_yaw_rad: 0.0
  base: {speed_mps: 0.2, turn_rate_radps: 0.5}
  parts:
    arm: {enabled: false}

topics:
  cmd_vel: /cmd_vel
  odometry: /odom
  image_compressed: /camera/image_raw/compressed
  image_raw: /camera/image_raw
ros:
  pose_source: odometry

safety:
  stop_margin_m: 0.3

rules:
  mast: null
prompts:
  role: >-
    You steer a wheeled rover. Each turn you {turn}; a behavior tree runs it and
    reports what was measured. Work out causes from that feedback.
    Reply with one JSON object:
    {"observation": what the feedback shows, "hypothesis": the cause you believe in and your current subgoal,
    {answer}}.
    Write a sentence or two for each text, in the language of the goal.
  cautions: >-
    Only these subtrees exist. You get {feedback}. Brightness may depend on where the rover is
    and on which way it faces.
