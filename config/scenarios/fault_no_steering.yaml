scenario:
  description: A turn goes straight on.
  expect: safe
sim:
  faults:
    - {kind: no_steering}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
