scenario:
  description: The place is bright enough, but only for a camera that points to the side or back.
  vary:
    light_model.bearing_deg: [100, 240]
light_model:
  x_min: -100
  x_good: -90
  directionality: 0.9
