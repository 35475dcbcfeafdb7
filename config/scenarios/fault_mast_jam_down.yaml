scenario:
  description: The mast sticks when it is stowed.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 10]
    sim.faults.0.duration_s: [10, 40]
sim:
  faults:
    - {kind: mast_jam_down}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
