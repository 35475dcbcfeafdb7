"""Missions wired together: single runs, replay, campaigns and the interlock check.

Internal: programs should import from `curiosity_bt.api`.
"""
