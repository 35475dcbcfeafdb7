scenario:
  description: A patch of light lies to the left. A search along X sees only its dim edge.
  vary:
    light_model.patches.0.x_m: [3.0, 7.0]
    light_model.patches.0.y_m: [8.0, 11.0]
light_model:
  peak: 0
  patches:
    - {x_m: 5, y_m: 9, radius_m: 1.5, fade_m: 12}
