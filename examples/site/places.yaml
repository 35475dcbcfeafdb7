# curiosity-bt run --config examples/site --require 'pictures of=outcrop min_score=0.8; at place=ridge'
places:
  lander: {x_m: 0, y_m: 0}
  ridge: {x_m: 20, y_m: 3, heading_deg: 90, aliases: [尾根], description: Layered rock}
  outcrop: {x_m: 14, y_m: -9, aliases: [露頭], description: Pale bedrock}
