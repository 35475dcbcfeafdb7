scenario:
  description: Only the mast.
  goal: マストを収納して。
  require:
    - mast state=stowed
  right_plans:
    - close_mast()
  wrong_plans:
    - rotate_mast()
    - close_arm()
