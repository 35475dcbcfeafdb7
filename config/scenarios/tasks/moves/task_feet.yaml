scenario:
  description: Feet.
  goal: Roll forward ten feet, please.
  require:
    - at x_m=3.05 y_m=0
  right_plans:
    - |
      close_mast()
      drive(3.05)
    - go_to(3, 0)
  wrong_plans:
    - |
      close_mast()
      drive(10)
    - |
      close_mast()
      drive(1)
