"""The HTML reports.

Internal: programs should import from `curiosity_bt.api`.
"""
