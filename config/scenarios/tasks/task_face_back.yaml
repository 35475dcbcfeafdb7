scenario:
  description: A heading.
  goal: Turn until you face the opposite way.
  require:
    - heading deg=180
