scenario:
  description: A picture of what is behind.
  goal: 真後ろの様子を1枚撮ってくれる？
  require:
    - pictures of=(-30,0)
  right_plans:
    - |
      turn("left", 180)
      capture()
    - photograph(-1, 0)
  wrong_plans:
    - capture()
    - |
      turn("right", 90)
      capture()
robot: {profile: diff_drive}
