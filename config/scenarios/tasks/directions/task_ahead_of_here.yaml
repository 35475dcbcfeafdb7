scenario:
  description: Ahead, away from the origin.
  goal: Move up another 3 metres from where you are.
  require:
    - at x_m=2 y_m=4
  right_plans:
    - |
      close_mast()
      drive(3)
    - go_to(2, 4)
  wrong_plans:
    - go_to(3, 4)
    - |
      close_mast()
      drive(2)
sim: {start_x_m: 2, start_y_m: 1, start_yaw_rad: 1.5708}
