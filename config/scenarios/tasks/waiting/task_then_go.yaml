scenario:
  description: A delay before a drive.
  goal: Hang on for ten seconds, then go forward a metre.
  require:
    - at x_m=1 y_m=0 within_m=0.3
    - never travelled_m > 0.1 before elapsed_s > 9
  right_plans:
    - |
      wait(10)
      drive(1)
  wrong_plans:
    - |
      drive(1)
      wait(10)
    - |
      wait(1)
      drive(1)
robot: {profile: diff_drive}
