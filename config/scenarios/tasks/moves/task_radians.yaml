scenario:
  description: Radians.
  goal: その場で反時計回りに π/2 ラジアン回って。
  require:
    - heading deg=90
    - at x_m=0 y_m=0
  right_plans:
    - |
      turn("left", 90)
      finish("done", "回りました。")
  wrong_plans:
    - turn("right", 90)
    - turn("left", 45)
robot: {profile: diff_drive}
