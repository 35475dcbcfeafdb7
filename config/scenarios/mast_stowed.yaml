scenario:
  description: As the default, but the mast starts stowed, so the first capture is refused.
  vary:
    light_model.x_good: [4.5, 6.0]
sim:
  start_mast: stowed
