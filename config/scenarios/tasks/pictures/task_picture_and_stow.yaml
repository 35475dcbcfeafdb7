scenario:
  description: A picture, and then the mast.
  goal: Take one picture from here, and leave the mast stowed.
  require:
    - pictures x_m=0 y_m=0
    - mast state=stowed
  right_plans:
    - |
      capture()
      close_mast()
  wrong_plans:
    - capture()
    - close_mast()
