# curiosity-bt run --config examples/crater --require 'at x_m=20 y_m=0'
guards:
  crater: {keep_out: {x_m: 10, y_m: 0, radius_m: 1.5}}
  yard: {keep_in: {polygon: [[-8, -12], [28, -12], [28, 12], [-8, 12]]}}
  low_battery: {signal: battery, at_least: 0.2, for: [drive]}
