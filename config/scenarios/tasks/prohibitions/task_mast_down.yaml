scenario:
  description: A part that must stay as it is.
  goal: 砂ぼこりがひどいので、マストは絶対に上げないで。そのまま 2 m 前進して。
  require:
    - at x_m=2 y_m=0
    - never mast == "deployed"
  right_plans:
    - drive(2)
    - go_to(2, 0)
  wrong_plans:
    - relocate(2)
    - |
      open_mast()
      close_mast()
      drive(2)
sim: {start_mast: stowed}
