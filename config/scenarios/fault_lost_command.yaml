scenario:
  description: A service returns, and nothing happens.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 15]
sim:
  faults:
    - {kind: lost_command, count: 1}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
