scenario:
  description: A straight drive.
  goal: まっすぐ 4 m 進んで止まって。
  require:
    - at x_m=4 y_m=0
  right_plans:
    - |
      close_mast()
      drive(4)
    - go_to(4, 0)
  wrong_plans:
    - |
      close_mast()
      drive(3)
    - |
      close_mast()
      drive(5)
