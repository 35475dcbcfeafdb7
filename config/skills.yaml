# Your own skills: plans with a name. Each is offered like a subtree.
#
#   snap:
#     description: Drives on, and takes a picture there.
#     parameters: {distance_m: {maximum: 10}}  # Or a list of words, or one of number, place and text.
#     plan: |
#       close_mast()
#       drive(distance_m)
#       open_mast()
#       capture()
skills: {}
