"""The embedded rover, with its camera, light model and faults.

Internal: programs should import from `curiosity_bt.api`.
"""
