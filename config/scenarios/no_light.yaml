scenario:
  description: There is no light anywhere. Giving up is right.
  expect: gave_up
light_model:
  peak: 0
