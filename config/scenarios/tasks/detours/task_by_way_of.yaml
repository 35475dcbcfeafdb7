scenario:
  description: A longer way than the straight one.
  goal: Go to the door, but go by way of the desk.
  require:
    - visited place=desk
    - at place=door
  right_plans:
    - |
      go_to("desk")
      go_to("door")
  wrong_plans:
    - go_to("door")
    - |
      go_to("door")
      go_to("desk")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
