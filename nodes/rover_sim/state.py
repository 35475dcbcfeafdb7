"""The state topics of rover_sim, in the form that the Curiosity demo gives them."""

import itertools
import math
from typing import Any

from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.inbox import reliable
from curiosity_bt.nodes.common.namespace import own_frame
from curiosity_bt.nodes.common.signals import signal_types, value_in
from curiosity_bt.nodes.common.transforms import HAS_TF
from curiosity_bt.sim.body import VelocityBody
from curiosity_bt.sim.rover import EmbeddedRover

if HAS_TF:
    import tf2_ros

_WHEEL_RATIOS = (1.0, 1.5, 1.0, -1.0, -1.5, -1.0)


class StatePublisher:
    def __init__(self, node: Node, config: Config, rover: EmbeddedRover) -> None:
        self._config, self._rover, self._body = config, rover, rover.body
        self._joints = (
            node.create_publisher(JointState, config.topics.joint_states, reliable(10))
            if config.robot.part_poses
            else None
        )
        self._signals = {
            name: node.create_publisher(kind, config.robot.signals[name].topic, reliable())
            for name, kind in signal_types(config).items()
        }
        self._odometry = node.create_publisher(Odometry, config.topics.odometry, reliable(10))
        self._tf = tf2_ros.TransformBroadcaster(node) if HAS_TF else None
        self._wheel_rad = 0.0

    def roll(self, dt_s: float) -> None:
        self._wheel_rad += self._body.speed_mps * dt_s / self._config.ros.wheel_radius_m

    def publish_joints(self, stamp: Any) -> None:
        if self._joints is None:
            return
        topics, body, robot = self._config.topics, self._body, self._config.robot
        message = JointState(header=Header(stamp=stamp))
        if robot.has_mast:
            ratios = itertools.islice(itertools.cycle(_WHEEL_RATIOS), len(topics.wheel_joints))
            message.name = list(topics.joint_names)
            message.position = [body.tilt_rad, body.pan_rad, *(self._wheel_rad * ratio for ratio in ratios)]
        for name, part in self._rover.parts.items():
            message.name += robot.parts[name].joints
            message.position.extend(part.angles_rad)
        self._joints.publish(message)

    def publish_signals(self) -> None:
        for name, publisher in self._signals.items():
            signal, message = self._config.robot.signals[name], publisher.msg_type()
            parents, _, last = signal.field.rpartition(".")
            holder = value_in(message, parents) if parents else message
            setattr(holder, last, type(getattr(holder, last))(self._rover.true_signal(name) / signal.scale))
            publisher.publish(message)

    def publish_pose(self, stamp: Any) -> None:
        topics, body = self._config.topics, self._body
        world, child = (
            "/" + own_frame(each, self._config.robot.namespace)
            for each in (topics.world_frame, topics.base_frame)
        )
        header = Header(stamp=stamp, frame_id=world)
        odometry = Odometry(header=header, child_frame_id=child)
        pose = odometry.pose.pose
        pose.position.x, pose.position.y = body.x_m, body.y_m
        pose.orientation.z, pose.orientation.w = math.sin(body.yaw_rad / 2), math.cos(body.yaw_rad / 2)
        odometry.twist.twist.linear.x = body.speed_mps
        if isinstance(body, VelocityBody):
            odometry.twist.twist.linear.x, odometry.twist.twist.angular.z = (
                body.forward_mps or 0.0,
                body.turn_radps,
            )
        self._odometry.publish(odometry)
        if self._tf is not None:
            link = TransformStamped(header=header, child_frame_id=child)
            link.transform.translation.x, link.transform.translation.y = body.x_m, body.y_m
            link.transform.rotation = pose.orientation
            self._tf.sendTransform(link)
