scenario:
  description: A return to a start that is not the origin.
  goal: ちょっと台所を見てきて。写真を1枚撮ったら、ここに戻ってきてね。
  require:
    - pictures place=kitchen
    - at x_m=1.5 y_m=-1
  right_plans:
    - |
      mark("here")
      go_to("kitchen")
      capture()
      go_to("here")
  wrong_plans:
    - |
      go_to("kitchen")
      capture()
      go_to(0, 0)
    - |
      go_to("kitchen")
      go_to("start")
robot: {profile: diff_drive}
places:
  kitchen: {x_m: 1.5, y_m: 0, aliases: [台所]}
  desk: {x_m: 1.5, y_m: 1.5, aliases: [机]}
  door: {x_m: 0, y_m: 1.5, aliases: [玄関]}
sim: {start_x_m: 1.5, start_y_m: -1, start_yaw_rad: 1.5708}
