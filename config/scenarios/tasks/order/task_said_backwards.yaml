scenario:
  description: The first step is said last.
  goal: Before you go to the desk, stop at the kitchen.
  require:
    - visited place=kitchen
    - at place=desk
    - never at("desk") before at("kitchen")
  right_plans:
    - |
      go_to("kitchen")
      go_to("desk")
  wrong_plans:
    - |
      go_to("desk")
      go_to("kitchen")
    - go_to("desk")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
