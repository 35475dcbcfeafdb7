scenario:
  description: A fallback for a part that is stuck.
  goal: アームを開いてみて。もし開かなかったら、代わりに写真を1枚撮っておいて。
  require:
    - pictures
    - lasts min_s=3
  right_plans:
    - |
      try:
          open_arm()
      except:
          capture()
  wrong_plans:
    - capture()
    - |
      try:
          open_arm()
      except:
          report_status()
sim:
  faults:
    - {kind: arm_jam}
