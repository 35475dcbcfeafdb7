scenario:
  description: A place by its description.
  goal: Drive over to the pale bedrock and get the arm out.
  require:
    - at place=outcrop
    - arm state=open
  right_plans:
    - |
      go_to("outcrop")
      open_arm()
  wrong_plans:
    - |
      go_to("ridge")
      open_arm()
    - go_to("outcrop")
places:
  ridge: {x_m: 6, y_m: 0, aliases: [尾根], description: Layered rock}
  outcrop: {x_m: 3, y_m: 0, aliases: [露頭], description: Pale bedrock}
  dune: {x_m: 4, y_m: -6, aliases: [砂丘], description: Dark sand}
