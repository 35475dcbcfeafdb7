"""The release's version. A test keeps it equal to those of the wheel and the ROS package."""

VERSION = "0.2.0"
