scenario:
  description: The camera repeats an old frame.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 10]
    sim.faults.0.duration_s: [10, 30]
sim:
  faults:
    - {kind: camera_frozen}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
