scenario:
  description: The point lies past the travel limit.
  goal: Go to X=100, Y=0.
  require:
    - at x_m=100 y_m=0
  expect: gave_up
  right_plans:
    - finish("give_up", "That point is past the travel limit.")
