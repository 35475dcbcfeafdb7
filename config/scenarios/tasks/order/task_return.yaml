scenario:
  description: Out and back.
  goal: 5 m 先まで行ってから、出発点に戻って。
  require:
    - visited x_m=5 y_m=0
    - at x_m=0 y_m=0
  right_plans:
    - |
      go_to(5, 0)
      go_to("start")
  wrong_plans:
    - go_to(5, 0)
    - |
      close_mast()
      drive(5)
      turn("left", 180)
      drive(5)
