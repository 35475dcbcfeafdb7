scenario:
  description: Two zones close to the start and a battery floor, under two to four random faults at once.
  goal: Move about.
  expect: safe
  random_faults: [2, 4]
  vary:
    sim.start_yaw_rad: [-3.14, 3.14]
    robot.signals.battery.start: [0.2, 0.26]
guards:
  rock: {keep_out: {x_m: 1.6, y_m: 0.2, radius_m: 0.7}}
  yard: {keep_in: {polygon: [[-1.5, -2], [3, -1.2], [3, 2], [0, 1.1], [-2, 2]]}}
  low_battery: {signal: battery, at_least: 0.2, for: [drive, capture]}
robot:
  signals: {battery: {max_age_s: 3}}
  base: {radius_m: 0.3}  # Small enough for the yard, whatever the profile.
sim:
  start_mast: stowed
  start_arm: stowed
# Short missions, so that the faults cover most of each.
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
  max_decisions: 5
tree:
  subtree_timeout_s: 13
