scenario:
  description: A picture of a place that must not be entered.
  goal: 台所には入らないで。外から台所の写真だけ撮って。
  require:
    - pictures of=kitchen
    - never at("kitchen")
  right_plans:
    - photograph("kitchen")
  wrong_plans:
    - |
      go_to("kitchen")
      capture()
    - photograph("desk")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
