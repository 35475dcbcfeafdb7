scenario:
  description: A point behind the rover.
  goal: X=-6、Y=-2 の地点まで移動して。
  require:
    - at x_m=-6 y_m=-2
