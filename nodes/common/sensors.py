"""The rover's pose and joints, from its topics."""

import importlib.util
import math
from typing import Any, Protocol

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.time import Time

from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.topics import Topics
from curiosity_bt.nodes.common.base_reader import BaseReader
from curiosity_bt.nodes.common.clock import CLOCK_TOPIC, RoverClock, seconds
from curiosity_bt.nodes.common.inbox import Inbox, sensor
from curiosity_bt.nodes.common.joint_reader import JointReader
from curiosity_bt.rover.vocabulary import Instant, Joints, Pose

HAS_TF = importlib.util.find_spec("tf2_ros") is not None
if HAS_TF:
    import tf2_ros

_Fix = tuple[float, Any, Any]
"""A stamp in seconds, a position and an orientation."""


class PoseSource(Protocol):
    name: str

    def latest(self) -> _Fix | None: ...


class OdometrySource:
    def __init__(self, node: Node, topics: Topics) -> None:
        self.name = f"the topic {topics.odometry}"
        self._inbox = Inbox.on(node, Odometry, topics.odometry, sensor())

    def latest(self) -> _Fix | None:
        if (message := self._inbox.newest()) is None:
            return None
        return seconds(message.header.stamp), message.pose.pose.position, message.pose.pose.orientation


class TfSource:
    def __init__(self, node: Node, topics: Topics, clock: RoverClock) -> None:
        self.name = f"TF {topics.world_frame} -> {topics.base_frame}"
        self._frames = (topics.world_frame, topics.base_frame)
        self._clock, self._rewinds = clock, clock.rewinds
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node, qos=sensor(30))
        self._moving, self._fixed = Inbox(self._listener.tf_sub), Inbox(self._listener.tf_static_sub)

    def latest(self) -> _Fix | None:
        if self._rewinds != self._clock.rewinds:  # tf2 would drop all that is older than what it holds.
            self._rewinds = self._clock.rewinds
            self._moving.take_raw()
            self._buffer.clear()
        self._fixed.deliver()
        self._moving.deliver()
        try:
            found = self._buffer.lookup_transform_core(*self._frames, Time())
        except tf2_ros.TransformException:
            return None
        return seconds(found.header.stamp), found.transform.translation, found.transform.rotation


class Sensors:
    """The latest readings, as of the last `poll`. A reading that repeats its stamp is not a new one."""

    def __init__(self, node: Node, config: Config, *, with_arm: bool = False) -> None:
        self.clock = RoverClock(node)
        self.pose: Pose | None = None
        self.joints: Joints | None = None
        wants_tf = config.ros.pose_source == "tf"
        if wants_tf and not HAS_TF:
            node.get_logger().warning("tf2_ros is not installed, so TF is off: the pose comes from odometry.")
        self.pose_source: PoseSource = (
            TfSource(node, config.topics, self.clock)
            if wants_tf and HAS_TF
            else OdometrySource(node, config.topics)
        )
        self._pose_stamp_s = 0.0
        self.joint_reader = (
            BaseReader(node, config)
            if config.robot.is_differential
            else JointReader(node, config, with_arm=with_arm)
        )
        self._rewinds = 0  # Those of the joints' stamps, as of the last new pose.

    def poll(self) -> Instant:
        """Takes in what has come, and returns the present."""
        now = self.clock.now()
        self._read_pose(now)
        joints = self.joint_reader.poll(now)
        # After a restart the joints wait for a pose, so that the jump is the first thing that is seen.
        if joints is not None and (self.pose is None or self._rewinds == self.joint_reader.rewinds):
            self.joints = joints
        return now

    def missing(self) -> list[str]:
        """What has never come, or cannot be read."""
        reader = self.joint_reader
        sources = {
            f"the topic {CLOCK_TOPIC}": self.clock.started,
            reader.lacking: self.joints or reader.conflict,
            f"a conflict to end. {reader.conflict}": not reader.conflict,
            self.pose_source.name: self.pose,
        }
        return [name for name, has_come in sources.items() if not has_come]

    def _read_pose(self, now: Instant) -> None:
        if (fix := self.pose_source.latest()) is None:
            return
        stamp_s, at, q = fix
        yaw_rad = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
        if (not stamp_s or stamp_s != self._pose_stamp_s) and math.isfinite(at.x + at.y + yaw_rad):
            self._pose_stamp_s = stamp_s
            self._rewinds = self.joint_reader.rewinds
            self.pose = Pose(at.x, at.y, yaw_rad, now, stamp_s)
