scenario:
  description: A fraction of a distance.
  goal: Head for the dock, but stop halfway there.
  require:
    - at x_m=1.5 y_m=0 within_m=0.4
    - never x_m > 2.5
  right_plans:
    - drive(1.5)
    - go_to(1.5, 0)
  wrong_plans:
    - go_to("dock")
    - drive(0.5)
robot: {profile: diff_drive}
places:
  dock: {x_m: 3, y_m: 0}
