scenario:
  description: A point between two places.
  goal: Go and stand midway between the kitchen and the door.
  require:
    - at x_m=0.75 y_m=0.75
  right_plans:
    - go_to(0.75, 0.75)
  wrong_plans:
    - go_to("desk")
    - go_to("kitchen")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
