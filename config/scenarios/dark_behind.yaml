scenario:
  description: All is dark at the start and ahead, with no hint of the light that lies behind.
  vary:
    light_model.x_min: [-3.0, -1.0]
    light_model.x_good: [-9.0, -6.0]
