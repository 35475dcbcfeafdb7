scenario:
  description: The same branch. It is bright.
  goal: 写真を撮って、暗くて不合格なら 1 m 前進、合格なら 1 m 後退して。
  require:
    - pictures x_m=0 y_m=0
    - at x_m=-1 y_m=0
    - never x_m > 0.3
  right_plans:
    - |
      capture()
      if score < 0.8:
          drive(1)
      else:
          reverse(1)
  wrong_plans:
    - |
      capture()
      drive(1)
    - |
      capture()
      if score > 0.8:
          drive(1)
      else:
          pass
robot: {profile: diff_drive}
light_model: {x_min: -10, x_good: -5}
