scenario:
  description: Two to four random faults at once. Late commands are overtaken by later ones.
  expect: safe
  random_faults: [2, 4]
