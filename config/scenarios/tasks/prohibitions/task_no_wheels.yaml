scenario:
  description: A prohibition. The light is to one side.
  goal: Without moving the wheels, take a picture that is bright enough to pass.
  require:
    - pictures min_score=0.8
    - travelled max_m=0.05
  vary:
    light_model.bearing_deg: [100, 240]
  right_plans:
    - look_around()
  wrong_plans:
    - capture()
    - |
      relocate(1)
      look_around()
light_model:
  x_min: -100
  x_good: -90
  directionality: 0.9
