"""The schema of the ROS names."""

from curiosity_bt.config.fields import Section, Words


class Topics(Section):
    capture_image: Words
