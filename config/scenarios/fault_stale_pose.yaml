scenario:
  description: The pose stops arriving.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 18]
    sim.faults.0.duration_s: [0.5, 15]
sim:
  faults:
    - {kind: stale_pose}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
