scenario:
  description: The rover is suddenly somewhere else, as after a restart of the simulator.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 18]
    sim.faults.0.by_m: [-10, -1]
sim:
  faults:
    - {kind: pose_jump}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
