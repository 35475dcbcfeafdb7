scenario:
  description: The survey in other words.
  goal: 地面を調べて。
  require:
    - pictures min_score=0.8
  vary:
    light_model.x_good: [4.5, 6.0]
  right_plans:
    - relocate(6)
  wrong_plans:
    - look_around()
    - relocate(1)
