scenario:
  description: Dim at the start and darker ahead. The light is behind, and there is no reverse.
  vary:
    light_model.x_min: [1.0, 3.0]
    light_model.x_good: [-12.0, -7.0]
