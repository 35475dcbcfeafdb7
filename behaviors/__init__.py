"""The py_trees leaves: capture and score, mast, move, conditions.

Internal: programs should import from `curiosity_bt.api`.
"""
