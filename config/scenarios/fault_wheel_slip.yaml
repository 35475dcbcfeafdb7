scenario:
  description: The wheels turn, but the rover stays where it is.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 15]
    sim.faults.0.duration_s: [2, 20]
sim:
  faults:
    - {kind: wheel_slip}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
