scenario:
  description: A bearing by the clock.
  goal: Something's at your three o'clock. Turn to face it.
  require:
    - heading deg=-90
  right_plans:
    - turn("right", 90)
    - |
      turn("left", 180)
      turn("left", 90)
  wrong_plans:
    - turn("left", 90)
    - turn("right", 30)
robot: {profile: diff_drive}
