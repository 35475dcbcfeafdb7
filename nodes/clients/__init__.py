"""The ROS side of `console --ros` and `doctor --ros`."""
