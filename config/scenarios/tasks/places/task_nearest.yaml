scenario:
  description: The nearer of two places.
  goal: 机と玄関、近いほうに行って。
  require:
    - at place=door
  right_plans:
    - go_to("door")
  wrong_plans:
    - go_to("desk")
    - go_to("kitchen")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
