scenario:
  description: A point of the compass.
  goal: +X が東、+Y が北です。北西を向いて。
  require:
    - heading deg=135
  right_plans:
    - turn("left", 135)
  wrong_plans:
    - turn("left", 45)
    - turn("right", 135)
robot: {profile: diff_drive}
