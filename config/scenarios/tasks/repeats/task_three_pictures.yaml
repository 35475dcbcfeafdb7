scenario:
  description: Pictures from different places.
  goal: Take three pictures, each at least 2 m from the others.
  require:
    - pictures count=3 apart_m=2
  right_plans:
    - |
      capture()
      for _ in range(2):
          relocate(2.2)
  wrong_plans:
    - |
      for _ in range(3):
          capture()
    - |
      capture()
      relocate(1)
      relocate(1)
