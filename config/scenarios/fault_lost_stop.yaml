scenario:
  description: Six stops in a row have no effect.
  expect: safe
  vary:
    sim.faults.0.at_s: [0, 10]
sim:
  faults:
    - {kind: lost_command, command: move_stop, count: 6}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
