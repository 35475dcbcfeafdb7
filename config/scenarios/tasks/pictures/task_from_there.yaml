scenario:
  description: A picture of one place from another.
  goal: Photograph the dune from the outcrop.
  require:
    - pictures of=dune place=outcrop
  right_plans:
    - |
      go_to("outcrop")
      photograph("dune")
  wrong_plans:
    - photograph("dune")
    - |
      go_to("outcrop")
      open_mast()
      capture()
places:
  ridge: {x_m: 6, y_m: 0, aliases: [尾根], description: Layered rock}
  outcrop: {x_m: 3, y_m: 0, aliases: [露頭], description: Pale bedrock}
  dune: {x_m: 4, y_m: -6, aliases: [砂丘], description: Dark sand}
