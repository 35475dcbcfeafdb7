scenario:
  description: Pictures of two places, in order.
  goal: Without leaving this spot, get a shot of the door and then one of the kitchen.
  require:
    - pictures of=door
    - pictures of=kitchen
    - never not at(0, 0)
  right_plans:
    - |
      photograph("door")
      photograph("kitchen")
    - |
      turn("left", 90)
      capture()
      turn("right", 90)
      capture()
  wrong_plans:
    - |
      capture()
      capture()
    - |
      photograph("kitchen")
      photograph("door")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
