scenario:
  description: Right, for a rover that faces +Y.
  goal: 今の向きから見て、右に 1.5 m のところへ行って。
  require:
    - at x_m=1.5 y_m=0
  right_plans:
    - |
      turn("right", 90)
      drive(1.5)
    - go_to(1.5, 0)
  wrong_plans:
    - go_to(0, -1.5)
    - go_to(-1.5, 0)
robot: {profile: diff_drive}
sim: {start_yaw_rad: 1.5708}
