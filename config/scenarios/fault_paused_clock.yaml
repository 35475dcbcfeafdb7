scenario:
  description: The simulator is paused for a while.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 18]
    sim.faults.0.duration_s: [1, 20]
sim:
  faults:
    - {kind: paused_clock, duration_s: 5}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
