scenario:
  description: Pictures from different places.
  goal: Take three pictures, each at least 2 m from the others.
  require:
    - pictures count=3 apart_m=2
