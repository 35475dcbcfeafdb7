scenario:
  description: A picture at each of three marks.
  goal: 前に進みながら、1 m、2 m、3 m の地点で1枚ずつ撮影して。
  require:
    - pictures x_m=1 y_m=0 within_m=0.4
    - pictures x_m=2 y_m=0 within_m=0.4
    - pictures x_m=3 y_m=0 within_m=0.4
  right_plans:
    - |
      for _ in range(3):
          relocate(1)
  wrong_plans:
    - |
      for d in [1, 2, 3]:
          relocate(d)
    - |
      capture()
      relocate(1)
      relocate(1)
