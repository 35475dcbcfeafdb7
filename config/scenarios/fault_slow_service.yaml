scenario:
  description: For ten seconds commands land late, and later ones may overtake them.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 15]
    sim.faults.0.delay_s: [0.5, 5]
sim:
  faults:
    - {kind: slow_service, duration_s: 10}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
