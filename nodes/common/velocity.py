"""The velocity topic of a base, with or without a stamp."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.inbox import reliable


def velocity_type(config: Config) -> Any:
    return TwistStamped if config.robot.base.stamped else Twist


class VelocityPublisher:
    def __init__(self, node: Node, config: Config) -> None:
        self._node, self._config = node, config
        self._publisher = node.create_publisher(velocity_type(config), config.topics.cmd_vel, reliable())

    @property
    def is_heard(self) -> bool:
        return bool(self._publisher.get_subscription_count())

    def send(self, forward_mps: float = 0.0, turn_radps: float = 0.0) -> None:
        message = twist = Twist()
        twist.linear.x, twist.angular.z = float(forward_mps), float(turn_radps)
        if self._config.robot.base.stamped:
            message = TwistStamped(twist=twist)
            message.header.stamp = self._node.get_clock().now().to_msg()
            message.header.frame_id = self._config.topics.base_frame
        self._publisher.publish(message)
