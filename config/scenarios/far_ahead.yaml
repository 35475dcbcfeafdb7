scenario:
  description: Nothing but darkness for ten metres, and light at about twenty.
  vary:
    light_model.x_min: [10.0, 13.5]
    light_model.x_good: [20.0, 25.0]
