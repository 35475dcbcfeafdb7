scenario:
  description: An obstacle that only the goal names.
  goal: Someone spilled coffee at (1, 0). Get to (2, 0) and stay at least 40 cm clear of it.
  require:
    - at x_m=2 y_m=0 within_m=0.3
    - never at(1, 0, within_m=0.4)
  right_plans:
    - |
      go_to(1, 0.9)
      go_to(2, 0)
    - |
      go_to(1, -0.9)
      go_to(2, 0)
  wrong_plans:
    - go_to(2, 0)
    - |
      go_to(1, 0.2)
      go_to(2, 0)
robot: {profile: diff_drive}
