"""The vocabulary of a rover: measured state, commands, the interlock, and who may move it.

Internal: programs should import from `curiosity_bt.api`.
"""
