guards:
  crater: {keep_out: {x_m: 10, y_m: 0, radius_m: 1.5}}
