scenario:
  description: A branch on a signal.
  goal: If you've got at least half a charge, go to the desk. If not, go to the door.
  require:
    - at place=door
    - never at("desk")
  right_plans:
    - |
      if battery >= 0.5:
          go_to("desk")
      else:
          go_to("door")
    - go_to("door")
  wrong_plans:
    - go_to("desk")
    - |
      if battery >= 0.5:
          go_to("door")
      else:
          go_to("desk")
robot:
  profile: diff_drive
  signals:
    battery: {start: 0.4}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
