scenario:
  description: Three steps in order.
  goal: Drive 3 m, turn left 90°, take a picture.
  require:
    - visited x_m=3 y_m=0
    - pictures x_m=6.7 y_m=3.7 within_m=1.5
    - heading deg=90
  right_plans:
    - |
      close_mast()
      drive(3)
      turn("left", 90)
      open_mast()
      capture()
  wrong_plans:
    - |
      capture()
      close_mast()
      drive(3)
      turn("left", 90)
    - relocate(3)
