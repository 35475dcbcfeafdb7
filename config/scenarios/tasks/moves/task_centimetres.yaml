scenario:
  description: Centimetres, and backwards.
  goal: 80センチだけバックして。
  require:
    - at x_m=-0.8 y_m=0 within_m=0.25
    - heading deg=0
  right_plans:
    - |
      reverse(0.8)
      finish("done", "下がりました。")
  wrong_plans:
    - drive(0.8)
    - reverse(0.08)
robot: {profile: diff_drive}
