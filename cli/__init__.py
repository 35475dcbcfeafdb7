"""The `curiosity-bt` command and the console.

Internal: programs should import from `curiosity_bt.api`.
"""
