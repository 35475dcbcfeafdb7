# curiosity-bt run --config examples/crater --require 'at x_m=10 y_m=0'
guards:
  crater: {keep_out: {x_m: 6, y_m: 0, radius_m: 1.5}}
  yard: {keep_in: {polygon: [[-5, -9], [20, -9], [20, 9], [-5, 9]]}}
  low_battery: {signal: battery, at_least: 0.2, for: [drive]}
