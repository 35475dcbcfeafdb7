# What a choice costs. Planners are told; nothing is enforced.
tool_costs:
  capture: 1
  open_mast: 2
  close_mast: 2
  rotate_mast: 2
  drive: 5
  turn: 5
  stop: 0
  report_status: 0
  look_around: 3
  relocate: 10
  seek_light: 15
  finish: 0
  # Unless they are named here, go_to costs 10, photograph 3, open_arm and close_arm 4, and reverse 5.

# Added for each metre that a choice may travel.
travel_cost_per_m: 1
