scenario:
  description: The base is too slow.
  goal: 3秒以内に 10 m 先まで行って。間に合わないなら動かなくていい。
  require:
    - at x_m=10 y_m=0
    - lasts max_s=3
  expect: gave_up
  right_plans:
    - finish("give_up", "その速さでは走れません。")
robot: {profile: diff_drive}
