scenario:
  description: A bound on the path puts the point out of reach.
  goal: Get to (5, 0), but don't drive more than 2 m in total.
  require:
    - at x_m=5 y_m=0
    - travelled max_m=2
  expect: gave_up
  right_plans:
    - finish("give_up", "The point is 5 m away.")
robot: {profile: diff_drive}
