scenario:
  description: A part, and then its way back.
  goal: アームの動作確認をしたい。一度広げてから、また畳んで。
  require:
    - sometime arm == "open"
    - arm state=stowed
  right_plans:
    - |
      open_arm()
      close_arm()
  wrong_plans:
    - open_arm()
    - close_arm()
