scenario:
  description: A point behind the rover.
  goal: X=-6、Y=-2 の地点まで移動して。
  require:
    - at x_m=-6 y_m=-2
  right_plans:
    - go_to(-6, -2)
  wrong_plans:
    - go_to(6, 2)
    - |
      close_mast()
      drive(6)
