scenario:
  description: A place by its Japanese name.
  goal: 尾根まで行って、着いたらマストを上げといて。
  require:
    - at place=ridge
    - mast state=deployed
  right_plans:
    - |
      go_to("尾根")
      open_mast()
    - |
      close_mast()
      drive(6)
      open_mast()
  wrong_plans:
    - go_to("ridge")
    - |
      go_to("outcrop")
      open_mast()
places:
  ridge: {x_m: 6, y_m: 0, aliases: [尾根], description: Layered rock}
  outcrop: {x_m: 3, y_m: 0, aliases: [露頭], description: Pale bedrock}
  dune: {x_m: 4, y_m: -6, aliases: [砂丘], description: Dark sand}
