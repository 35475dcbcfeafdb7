scenario:
  description: A point and a heading.
  goal: Park at (1, 1) with your nose pointing along -X.
  require:
    - at x_m=1 y_m=1
    - heading deg=180
  right_plans:
    - go_to(1, 1, 180)
    - |
      go_to(1, 1)
      turn("left", 135)
  wrong_plans:
    - go_to(1, 1)
    - go_to(1, 1, -90)
robot: {profile: diff_drive}
