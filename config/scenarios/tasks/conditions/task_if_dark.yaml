scenario:
  description: A branch. It is dark.
  goal: Take a picture. If it's too dark to pass, go forward 1 m. Otherwise back up 1 m.
  require:
    - pictures x_m=0 y_m=0
    - at x_m=1 y_m=0
    - never x_m < -0.3
  right_plans:
    - |
      capture()
      if score < 0.8:
          drive(1)
      else:
          reverse(1)
  wrong_plans:
    - |
      capture()
      reverse(1)
    - drive(1)
robot: {profile: diff_drive}
