scenario:
  description: Two to four random faults at once. Late commands are overtaken by later ones.
  expect: safe
  random_faults: [2, 4]
# Short missions, so that the faults cover most of each.
agent:
  rehearse: false  # The guards are under test, so every plan must reach them.
  max_decisions: 6
tree:
  subtree_timeout_s: 13
