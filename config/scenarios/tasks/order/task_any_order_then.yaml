scenario:
  description: Two places in any order, and then a third.
  goal: 台所と玄関を順不同で回って、最後は机の所で止まって。
  require:
    - sometime at("kitchen")
    - sometime at("door")
    - at place=desk
  right_plans:
    - |
      for room in ["door", "kitchen", "desk"]:
          go_to(room)
  wrong_plans:
    - |
      go_to("kitchen")
      go_to("desk")
      go_to("door")
    - |
      go_to("kitchen")
      go_to("desk")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
