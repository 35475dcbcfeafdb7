scenario:
  description: A drive that a signal ends.
  goal: バッテリーが 80% を切るまで直進して、切ったらすぐ止まって。
  require:
    - ends battery < 0.805
    - never battery < 0.74
    - ends y_m > -0.5 and y_m < 0.5
  right_plans:
    - |
      close_mast()
      try:
          with only_while(battery >= 0.8):
              drive(10)
      except:
          stop()
      finish("done", "止まりました。")
    - |
      close_mast()
      while battery >= 0.8:
          drive(0.5)
      finish("done", "止まりました。")
  wrong_plans:
    - |
      close_mast()
      if battery >= 0.8:
          drive(1)
    - |
      close_mast()
      while battery >= 0.8:
          drive(5)
robot:
  signals:
    battery: {start: 0.95, per_m: -0.05}
