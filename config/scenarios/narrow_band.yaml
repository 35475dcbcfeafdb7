scenario:
  description: Captures pass in a band about two metres wide, and a long drive overshoots it.
  vary:
    light_model.x_min: [1.0, 3.5]
    light_model.x_good: [7.3, 8.0]
    light_model.x_fade: [8.1, 8.5]
    light_model.x_dark: [9.5, 10.0]
