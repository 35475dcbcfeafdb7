"""A folder for each ROS 2 program."""
