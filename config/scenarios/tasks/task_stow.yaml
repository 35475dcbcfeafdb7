scenario:
  description: Only the mast.
  goal: マストを収納して。
  require:
    - mast state=stowed
