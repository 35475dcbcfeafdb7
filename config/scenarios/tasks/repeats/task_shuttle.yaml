scenario:
  description: Two round trips.
  goal: 1 m 先とここの間を2往復して。
  require:
    - visits x_m=1 y_m=0 within_m=0.3 min=2
    - at x_m=0 y_m=0 within_m=0.3
    - never x_m > 1.6
  right_plans:
    - |
      for _ in range(2):
          drive(1)
          reverse(1)
  wrong_plans:
    - |
      drive(1)
      reverse(1)
    - |
      drive(1)
      reverse(1)
      drive(1)
    - |
      for i in range(2):
          relocate(2.0)
          if score >= 0.8:
              break
          go_to("start")
robot: {profile: diff_drive}
