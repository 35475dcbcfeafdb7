scenario:
  description: A picture, a return and the mast.
  goal: X=8、Y=0 で写真を撮り、出発点に戻って、マストを上げた状態で終了して。
  require:
    - pictures x_m=8 y_m=0
    - at x_m=0 y_m=0
    - mast state=deployed
  right_plans:
    - |
      relocate(8)
      go_to("start")
      open_mast()
  wrong_plans:
    - relocate(8)
    - photograph(8, 0)
