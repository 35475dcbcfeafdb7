scenario:
  description: A point ahead and to the left.
  goal: Go to X=8, Y=4.
  require:
    - at x_m=8 y_m=4
  right_plans:
    - go_to(8, 4)
  wrong_plans:
    - |
      close_mast()
      drive(8)
    - go_to(8, -4)
