scenario:
  description: A point inside the turning circle.
  goal: Go to the spot 2 m to the left of where you stand now.
  require:
    - at x_m=0 y_m=2
