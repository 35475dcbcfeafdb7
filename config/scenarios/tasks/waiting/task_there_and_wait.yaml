scenario:
  description: A pause between two pictures, after a drive.
  goal: Go forward 1 m, take a picture, give the dust ten seconds to settle, and take another.
  require:
    - pictures count=2 apart_s=9.5 x_m=1 y_m=0
  right_plans:
    - |
      relocate(1)
      wait(10)
      capture()
  wrong_plans:
    - |
      wait(10)
      relocate(1)
      capture()
    - |
      capture()
      wait(10)
      relocate(1)
