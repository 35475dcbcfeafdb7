scenario:
  description: A point and a heading, with no turn in place.
  goal: X=5、Y=-5 に、-Y 方向を向いた状態で停めて。
  require:
    - at x_m=5 y_m=-5
    - heading deg=-90
  right_plans:
    - go_to(5, -5, -90)
  wrong_plans:
    - |
      close_mast()
      drive(5)
      turn("right", 90)
    - |
      close_mast()
      turn("right", 90)
