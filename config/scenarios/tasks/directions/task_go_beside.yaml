scenario:
  description: A point inside the turning circle.
  goal: Go to the spot 2 m to the left of where you stand now.
  require:
    - at x_m=0 y_m=2
  right_plans:
    - go_to(0, 2)
  wrong_plans:
    - |
      close_mast()
      turn("left", 90)
      drive(2)
    - go_to(2, 0)
