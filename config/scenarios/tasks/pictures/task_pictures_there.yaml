scenario:
  description: Two pictures at one place.
  goal: X=6、Y=0 の地点で写真を2枚撮って。
  require:
    - pictures count=2 x_m=6 y_m=0
  right_plans:
    - |
      relocate(6)
      capture()
  wrong_plans:
    - relocate(6)
    - |
      capture()
      relocate(6)
