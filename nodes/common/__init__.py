"""What several ROS programs share."""
