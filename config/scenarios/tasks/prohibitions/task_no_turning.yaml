scenario:
  description: A point behind, with no turn.
  goal: Get to (-1, 0) without turning at all.
  require:
    - at x_m=-1 y_m=0 within_m=0.3
    - turned max_deg=10
  right_plans:
    - reverse(1)
  wrong_plans:
    - |
      turn("left", 180)
      drive(1)
    - drive(1)
robot: {profile: diff_drive}
