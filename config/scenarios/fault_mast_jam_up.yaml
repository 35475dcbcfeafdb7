scenario:
  description: The mast sticks when it is up.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 8]
    sim.faults.0.duration_s: [3, 40]
sim:
  faults:
    - {kind: mast_jam_up}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
