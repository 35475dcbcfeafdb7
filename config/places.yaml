# Places with names, in the world's frame. `start`, where the rover first stood, is always one.
#
#   lander: {x_m: 0, y_m: 0}
#   ridge: {x_m: 20, y_m: 3, heading_deg: 90, aliases: [尾根], description: Layered rock}
places: {}
