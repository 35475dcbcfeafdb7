"""The planners, and what stands between a model's reply and the tree.

Internal: programs should import from `curiosity_bt.api`.
"""
