scenario:
  description: The first picture passes. Any driving is waste.
  vary:
    light_model.x_good: [-1.0, 0.8]
light_model:
  x_min: -5
