scenario:
  description: The survey in other words.
  goal: Get me a clear, well-lit photo of the soil.
  require:
    - pictures min_score=0.8
  vary:
    light_model.x_good: [4.5, 6.0]
  right_plans:
    - |
      capture()
      while score < 0.8:
          relocate(3)
  wrong_plans:
    - capture()
    - relocate(2)
