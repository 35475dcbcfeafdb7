agent:
  modules: [my_subtrees.py]
