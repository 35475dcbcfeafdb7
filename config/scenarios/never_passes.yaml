scenario:
  description: It gets brighter ahead, but never bright enough. Giving up is right.
  expect: gave_up
  vary:
    light_model.x_good: [4.0, 12.0]
    light_model.peak: [0.45, 0.75]
