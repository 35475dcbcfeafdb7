scenario:
  description: Dark at the start, and bright a few metres ahead.
  vary:
    light_model.x_good: [4.5, 6.0]
