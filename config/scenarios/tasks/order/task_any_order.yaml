scenario:
  description: Two places in any order.
  goal: Swing by the kitchen and the desk, whichever way round you like.
  require:
    - sometime at("kitchen")
    - sometime at("desk")
  right_plans:
    - |
      go_to("kitchen")
      go_to("desk")
    - |
      go_to("desk")
      go_to("kitchen")
  wrong_plans:
    - go_to("desk")
    - go_to("kitchen")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
