"""How fast a base with no joints moves, from the twist of its odometry."""

from nav_msgs.msg import Odometry
from rclpy.node import Node

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.clock import seconds
from curiosity_bt.nodes.common.inbox import Inbox, sensor
from curiosity_bt.rover.vocabulary import Instant, Joints


class BaseReader:
    """It stands in for `JointReader`."""

    conflict: str | None = None
    rewinds = 0

    def __init__(self, node: Node, config: Config) -> None:
        self._inbox = Inbox.on(node, Odometry, config.topics.odometry, sensor())
        self._half_track_m = config.robot.base.track_m / 2
        self._stamp_s = 0.0
        self.lacking = f"the speed on {config.topics.odometry}"

    def poll(self, now: Instant) -> Joints | None:
        """A new reading, if there is one. Its speed is that of the faster wheel."""
        message = self._inbox.newest()
        if message is None or 0 < seconds(message.header.stamp) == self._stamp_s:
            return None
        self._stamp_s, twist = seconds(message.header.stamp), message.twist.twist
        speed_mps = abs(twist.linear.x) + abs(twist.angular.z) * self._half_track_m
        return Joints(0.0, 0.0, speed_mps, now, forward_mps=twist.linear.x)
