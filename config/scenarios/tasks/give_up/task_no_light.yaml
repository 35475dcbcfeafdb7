scenario:
  description: There is no light anywhere.
  goal: どこでもいいので、合格する明るさの写真を1枚撮って。
  require:
    - pictures min_score=0.8
  expect: gave_up
  right_plans:
    - finish("give_up", "どこにも光がありません。")
light_model:
  peak: 0
