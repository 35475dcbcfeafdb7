"""The ROS 2 nodes and the ROS rover.

Internal: programs should import from `curiosity_bt.api`.
"""
