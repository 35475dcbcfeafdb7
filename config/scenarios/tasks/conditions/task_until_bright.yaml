scenario:
  description: A loop that ends at the first good picture.
  goal: Creep forward a metre at a time, taking a picture after each, and stop at the first one that passes.
  require:
    - pictures x_m=1 y_m=0
    - pictures x_m=2 y_m=0
    - pictures min_score=0.8 x_m=3 y_m=0
    - never x_m > 3.9
  right_plans:
    - |
      relocate(1)
      while score < 0.8:
          relocate(1)
  wrong_plans:
    - relocate(3)
    - |
      for _ in range(4):
          relocate(1)
          if score < 0.8:
              break
light_model: {x_good: 3.2}
