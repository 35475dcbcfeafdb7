scenario:
  description: No drive until a part is stowed.
  goal: Don't move an inch until the arm is stowed. Then drive 2 m.
  require:
    - at x_m=2 y_m=0
    - never travelled_m > 0.05 before arm == "stowed"
  right_plans:
    - |
      close_arm()
      close_mast()
      drive(2)
  wrong_plans:
    - |
      close_mast()
      drive(2)
      close_arm()
    - |
      close_mast()
      drive(2)
sim: {start_arm: open}
