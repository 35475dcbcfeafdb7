agent:
  modules: [my_leaves.py]
