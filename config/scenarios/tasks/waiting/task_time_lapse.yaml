scenario:
  description: Pictures apart in time.
  goal: この場所で、5秒以上あけて3枚撮って。
  require:
    - pictures count=3 apart_s=5 x_m=0 y_m=0
  right_plans:
    - |
      for _ in range(3):
          capture()
          wait(5)
  wrong_plans:
    - |
      wait(5)
      for _ in range(3):
          capture()
    - |
      capture()
      wait(5)
      capture()
