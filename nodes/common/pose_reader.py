"""The rover's pose in the frame that was asked for, from TF or odometry."""

import importlib.util
import math
from typing import Any, NamedTuple

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.time import Time

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.ages import Ages
from curiosity_bt.nodes.common.agreement import is_given
from curiosity_bt.nodes.common.clock import RoverClock, seconds
from curiosity_bt.nodes.common.inbox import Inbox, sensor
from curiosity_bt.rover.vocabulary import Instant, Pose

HAS_TF = importlib.util.find_spec("tf2_ros") is not None
if HAS_TF:
    import tf2_ros


class Fix(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float
    stamp_s: float
    frames: tuple[str, str]
    """The world's frame, and the robot's."""

    @classmethod
    def of(cls, message: Any, at: Any, q: Any) -> "Fix":
        yaw_rad = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
        frames = (message.header.frame_id.lstrip("/") or "odom", message.child_frame_id.lstrip("/"))
        return cls(at.x, at.y, yaw_rad, seconds(message.header.stamp), frames)

    @classmethod
    def of_odometry(cls, message: Any) -> "Fix":
        return cls.of(message, message.pose.pose.position, message.pose.pose.orientation)


class OdometrySource:
    def __init__(self, node: Node, topic: str) -> None:
        self.name = topic
        self._inbox = Inbox.on(node, Odometry, topic, sensor())

    def latest(self) -> Fix | None:
        message = self._inbox.newest()
        return None if message is None else Fix.of_odometry(message)


class TfSource:
    def __init__(self, node: Node, frames: tuple[str, str], clock: RoverClock) -> None:
        self.name = "TF {} -> {}".format(*frames)
        self._frames = frames
        self._clock, self._rewinds = clock, clock.rewinds
        self._buffer = tf2_ros.Buffer()
        self._listener = tf2_ros.TransformListener(self._buffer, node, qos=sensor(30))
        self._moving, self._fixed = Inbox(self._listener.tf_sub), Inbox(self._listener.tf_static_sub)

    def latest(self) -> Fix | None:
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
        return Fix.of(found, found.transform.translation, found.transform.rotation)


class PoseReader:
    """Odometry in another frame than the user named is never used: the pose then comes from TF, if at all.

    A frame that the user did not name is the odometry's own, whatever the robot calls it.
    """

    def __init__(self, node: Node, config: Config, clock: RoverClock, ages: Ages) -> None:
        self._node, self._config, self._clock, self._ages = node, config, clock, ages
        frames = (config.topics.world_frame, config.topics.base_frame)
        self._asked = [
            frame if is_given(config, f"topics.{key}") else None
            for key, frame in zip(("world_frame", "base_frame"), frames, strict=True)
        ]
        self.source: OdometrySource | TfSource = (
            TfSource(node, frames, clock)
            if config.ros.pose_source == "tf" and HAS_TF
            else OdometrySource(node, config.topics.odometry)
        )
        self._stamp_s = 0.0
        self.conflict: str | None = None
        """Set while the odometry is in other frames, and TF cannot be used."""

    def poll(self, now: Instant) -> Pose | None:
        """A new pose, if there is one. One that repeats its stamp is not new."""
        fix = self.source.latest()
        if fix is None or not self._is_in_frame(fix):
            return None
        if 0 < fix.stamp_s == self._stamp_s or not math.isfinite(fix.x_m + fix.y_m + fix.yaw_rad):
            return None
        self._stamp_s = fix.stamp_s
        taken = self._ages.date(self.source.name, fix.stamp_s, now)
        return Pose(fix.x_m, fix.y_m, fix.yaw_rad, taken, fix.stamp_s)

    def _is_in_frame(self, fix: Fix) -> bool:
        config, (world, base) = self._config, fix.frames
        base = base or config.topics.base_frame
        wanted = (self._asked[0] or world, self._asked[1] or base)
        self.conflict = None
        if wanted == (world, base):
            return True
        if HAS_TF and not (config.ros.pose_source == "odometry" and is_given(config, "ros.pose_source")):
            self.source = TfSource(self._node, wanted, self._clock)
            return False
        key, found, asked = ("world", world, wanted[0]) if world != wanted[0] else ("base", base, wanted[1])
        remedy = "Set ros.pose_source to tf" if HAS_TF else "Install tf2_ros, and set ros.pose_source to tf"
        self.conflict = (
            f"topics.{key}_frame is {asked}, but {self.source.name} has the frame {found:.80}. "
            f"{remedy}. Or name an odometry topic in that frame"
        )
        return False
