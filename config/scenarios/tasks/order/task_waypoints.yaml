scenario:
  description: Two places in order.
  goal: Pass through (6, 0) and then (12, 6).
  require:
    - visited x_m=6 y_m=0
    - visited x_m=12 y_m=6
  right_plans:
    - |
      go_to(6, 0)
      go_to(12, 6)
  wrong_plans:
    - go_to(12, 6)
    - go_to(6, 0)
