scenario:
  description: A detour on a given side.
  goal: X=1、Y=0 に箱があります。箱の左側（+Y 側）を回って X=2、Y=0 へ行って。
  require:
    - at x_m=2 y_m=0 within_m=0.3
    - never at(1, 0, within_m=0.2)
    - sometime x_m > 0.8 and x_m < 1.2 and y_m > 0.2
  right_plans:
    - |
      go_to(1, 0.8)
      go_to(2, 0)
  wrong_plans:
    - |
      go_to(1, -0.8)
      go_to(2, 0)
    - drive(2)
robot: {profile: diff_drive}
