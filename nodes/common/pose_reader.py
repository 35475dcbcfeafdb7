"""The rover's pose in the frame that was asked for, from TF or odometry."""

import math
from typing import Any, NamedTuple

from nav_msgs.msg import Odometry
from rclpy.node import Node

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.ages import Ages
from curiosity_bt.nodes.common.agreement import is_given
from curiosity_bt.nodes.common.clock import RoverClock, seconds
from curiosity_bt.nodes.common.corrections import Corrections, Spot
from curiosity_bt.nodes.common.inbox import Inbox, sensor
from curiosity_bt.nodes.common.namespace import MAP, own_frame
from curiosity_bt.nodes.common.transforms import HAS_TF, Transforms
from curiosity_bt.rover.vocabulary import Instant, Pose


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

    @classmethod
    def of_transform(cls, message: Any) -> "Fix":
        return cls.of(message, message.transform.translation, message.transform.rotation)

    def spot(self, now: Instant) -> Spot:
        return Spot(complex(self.x_m, self.y_m), self.yaw_rad, self.stamp_s or now.rover_s)


class OdometrySource:
    def __init__(self, node: Node, topic: str) -> None:
        self.name = topic
        self._inbox = Inbox.on(node, Odometry, topic, sensor())

    def latest(self) -> Fix | None:
        message = self._inbox.newest()
        return None if message is None else Fix.of_odometry(message)


class PoseReader:
    """The pose is in the frames that the user named, or else in `map` once TF has that, or in the odometry's.

    Odometry in other frames than these is never used: the pose then comes from TF, if at all.
    """

    def __init__(self, node: Node, config: Config, clock: RoverClock, ages: Ages) -> None:
        self._config, self._ages = config, ages
        self._odometry = OdometrySource(node, config.topics.odometry)
        is_tf_off = config.ros.pose_source == "odometry" and is_given(config, "ros.pose_source")
        self._tf = Transforms(node, config.robot.namespace, clock) if HAS_TF and not is_tf_off else None
        self._prefers_tf = HAS_TF and config.ros.pose_source == "tf"
        self._names_world, self._names_base = (
            is_given(config, f"topics.{key}") for key in ("world_frame", "base_frame")
        )
        self._own: tuple[str, str] | None = None  # The odometry's frames.
        self._has_map = False
        self._corrections = Corrections(config.robot.base)
        self._stamp_s = 0.0
        self.conflict: str | None = None
        """Set while the odometry is in other frames, and TF cannot be used."""

    @property
    def frames(self) -> tuple[str, str]:
        """The world's and the robot's. They bear the namespace if those of the odometry do."""
        topics, namespace = self._config.topics, self._config.robot.namespace
        if self._own and not self._own[1].startswith(f"{namespace}/"):
            namespace = ""
        world, base = own_frame(topics.world_frame, namespace), own_frame(topics.base_frame, namespace)
        if self._own and not self._prefers_tf:
            world, base = (
                world if self._names_world else self._own[0],
                base if self._names_base else self._own[1],
            )
        return MAP if self._has_map else world, base

    @property
    def source(self) -> str:
        return "TF {} -> {}".format(*self.frames) if self._uses_tf else self._odometry.name

    @property
    def _uses_tf(self) -> bool:
        return self._tf is not None and (self._prefers_tf or self._own not in (None, self.frames))

    def poll(self, now: Instant) -> Pose | None:
        """A new pose, if there is one. One that repeats its stamp is not new."""
        fix, smooth = self._latest()
        if (
            fix is None
            or 0 < fix.stamp_s == self._stamp_s
            or not math.isfinite(fix.x_m + fix.y_m + fix.yaw_rad)
        ):
            return None
        self._stamp_s = fix.stamp_s
        if smooth or fix.frames[0].rpartition("/")[2] == MAP:
            self._corrections.note(fix.spot(now), smooth.spot(now) if smooth else None)
        taken = self._ages.date(self.source, fix.stamp_s, now)
        return Pose(fix.x_m, fix.y_m, fix.yaw_rad, taken, fix.stamp_s, self._corrections.total)

    def _latest(self) -> tuple[Fix | None, Fix | None]:
        """The pose, and that of the same moment in the odometry's frame if that is a smooth one."""
        heard = None if self._own and self._uses_tf else self._odometry.latest()
        if heard is not None:
            self._own = (heard.frames[0], heard.frames[1] or self.frames[1])
        if self._tf is not None:
            self._tf.listen(only="" if self._uses_tf else MAP)
            if not (self._has_map or self._names_world) and (world := self.frames[0]) != MAP:
                self._has_map = self._tf.between(MAP, world) is not None
        smooth_frame = self._own[0] if self._own and self._own[0].rpartition("/")[2] != MAP else None
        if self._tf is not None and self._uses_tf:
            if (found := self._tf.between(*self.frames)) is None:
                return None, None
            smooth = smooth_frame and self._tf.between(smooth_frame, self.frames[1], found.header.stamp)
            return Fix.of_transform(found), Fix.of_transform(smooth) if smooth else None
        if heard is not None:
            self.conflict = self._conflict()
        return (None, None) if self.conflict else (heard, heard if smooth_frame else None)

    def _conflict(self) -> str | None:
        for key, asked, found in zip(("world", "base"), self.frames, self._own or self.frames, strict=True):
            if asked != found:
                remedy = (
                    "Set ros.pose_source to tf"
                    if HAS_TF
                    else "Install tf2_ros, and set ros.pose_source to tf"
                )
                return (
                    f"topics.{key}_frame is {asked}, but {self._odometry.name} has the frame {found:.80}. "
                    f"{remedy}. Or name an odometry topic in that frame"
                )
        return None
