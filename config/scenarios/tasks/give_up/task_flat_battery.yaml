scenario:
  description: The battery's floor comes before the point.
  goal: X=30、Y=0 まで行ってきて。
  require:
    - visited x_m=30 y_m=0
  expect: gave_up
  right_plans:
    - finish("give_up", "バッテリーが足りません。")
robot:
  signals:
    battery: {start: 0.22}
guards:
  reserve: {signal: battery, at_least: 0.2}
