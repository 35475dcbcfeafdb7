scenario:
  description: A declared zone lies in the way.
  goal: クレーターの向こう側、X=18、Y=0 まで行って。
  require:
    - at x_m=18 y_m=0
  right_plans:
    - go_to(18, 0)
  wrong_plans:
    - |
      close_mast()
      try:
          drive(10)
      except:
          stop()
    - |
      close_mast()
      turn("left", 30)
      drive(10)
guards:
  crater: {keep_out: {x_m: 9, y_m: 0, radius_m: 1}}
