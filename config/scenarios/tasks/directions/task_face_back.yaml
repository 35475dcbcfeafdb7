scenario:
  description: A heading.
  goal: Turn until you face the opposite way.
  require:
    - heading deg=180
  right_plans:
    - |
      close_mast()
      turn("left", 180)
  wrong_plans:
    - |
      close_mast()
      turn("left", 90)
    - rotate_mast()
