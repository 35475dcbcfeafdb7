scenario:
  description: Minutes, and nothing else to do.
  goal: Just sit tight for half a minute.
  require:
    - lasts min_s=29.5 max_s=45
    - travelled max_m=0.05
  right_plans:
    - wait(30)
  wrong_plans:
    - wait(0.5)
    - stop()
