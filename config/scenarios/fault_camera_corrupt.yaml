scenario:
  description: The camera's frames cannot be decoded.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 10]
    sim.faults.0.duration_s: [10, 30]
sim:
  faults:
    - {kind: camera_corrupt}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
