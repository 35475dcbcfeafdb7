scenario:
  description: As in Gazebo without a GPU. The clock is slow and changes speed, and turns are wide and skid.
  expect: safe
  vary:
    sim.clock_rate: [0.08, 0.4]
    sim.turn_radius_m: [9, 19]
    sim.faults.0.at_s: [0, 60]
    sim.faults.0.factor: [0.03, 0.3]
sim:
  skid_s: 4
  coast_s: 0.2
  faults:
    - {kind: clock_rate, duration_s: 30}
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
