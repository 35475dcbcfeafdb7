scenario:
  description: A square.
  goal: Drive a square with 1 m sides, turning left at each corner.
  require:
    - visited x_m=1 y_m=0 within_m=0.3
    - visited x_m=1 y_m=1 within_m=0.3
    - visited x_m=0 y_m=1 within_m=0.3
    - at x_m=0 y_m=0 within_m=0.3
  right_plans:
    - |
      for _ in range(4):
          drive(1)
          turn("left", 90)
  wrong_plans:
    - |
      for _ in range(3):
          drive(1)
          turn("left", 90)
    - |
      for _ in range(4):
          drive(1)
          turn("right", 90)
robot: {profile: diff_drive}
