scenario:
  description: More than one step can turn.
  goal: Do two full spins on the spot.
  require:
    - turned min_deg=700 max_deg=760
    - heading deg=0 within_deg=20
    - at x_m=0 y_m=0
  right_plans:
    - |
      for _ in range(4):
          turn("left", 180)
      finish("done", "That was two.")
  wrong_plans:
    - |
      for _ in range(2):
          turn("left", 180)
    - turn("left", 180)
robot: {profile: diff_drive}
