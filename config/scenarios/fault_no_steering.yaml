scenario:
  description: A turn goes straight on.
  expect: safe
sim:
  faults:
    - {kind: no_steering}
