"""The YAML defaults, the scenarios and their typed loader.

Internal: programs should import from `curiosity_bt.api`.
"""
