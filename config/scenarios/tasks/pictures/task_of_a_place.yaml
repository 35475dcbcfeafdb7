scenario:
  description: A picture of a place, from here.
  goal: ここから動かずに、砂丘の写真を撮って。
  require:
    - pictures of=dune
    - travelled max_m=0.05
  right_plans:
    - photograph("dune")
    - photograph(4, -6)
  wrong_plans:
    - capture()
    - photograph("ridge")
places:
  ridge: {x_m: 6, y_m: 0, aliases: [尾根], description: Layered rock}
  outcrop: {x_m: 3, y_m: 0, aliases: [露頭], description: Pale bedrock}
  dune: {x_m: 4, y_m: -6, aliases: [砂丘], description: Dark sand}
