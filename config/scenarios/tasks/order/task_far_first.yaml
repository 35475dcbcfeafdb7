scenario:
  description: The picture's place lies on the way, but comes second.
  goal: 先に X=10、Y=0 まで行き、その後で X=4、Y=0 の地点の写真を撮って。
  require:
    - visited x_m=10 y_m=0
    - pictures x_m=4 y_m=0
  right_plans:
    - |
      go_to(10, 0)
      go_to(4, 0)
      open_mast()
      capture()
  wrong_plans:
    - |
      relocate(4)
      go_to(10, 0)
    - relocate(10)
