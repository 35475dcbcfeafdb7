scenario:
  description: A straight drive.
  goal: まっすぐ 4 m 進んで止まって。
  require:
    - at x_m=4 y_m=0
