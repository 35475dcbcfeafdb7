scenario:
  description: The wheels will not turn for a while.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 15]
    sim.faults.0.duration_s: [4, 30]
sim:
  faults:
    - {kind: wheel_stall}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
