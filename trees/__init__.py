"""The subtree catalogue, the supervisor tree and the planner protocol.

Internal: programs should import from `curiosity_bt.api`.
"""
