"""The rover's pose and joints, from its topics."""

from rclpy.node import Node

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.ages import Ages
from curiosity_bt.nodes.common.base_reader import BaseReader
from curiosity_bt.nodes.common.clock import CLOCK_TOPIC, RoverClock
from curiosity_bt.nodes.common.joint_reader import JointReader
from curiosity_bt.nodes.common.pose_reader import PoseReader
from curiosity_bt.nodes.common.transforms import HAS_TF
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Instant, Joints, Pose


class Sensors:
    """The latest readings, as of the last `poll`."""

    def __init__(self, node: Node, config: Config, *, with_parts: bool = False) -> None:
        self.clock = RoverClock(node)
        self.ages = Ages(self.clock, config)
        self.pose: Pose | None = None
        self.joints: Joints | None = None
        if config.ros.pose_source == "tf" and not HAS_TF:
            node.get_logger().warning("tf2_ros is not installed, so TF is off: the pose comes from odometry.")
        self.pose_reader = PoseReader(node, config, self.clock, self.ages)
        reader = BaseReader if config.robot.kind.takes_velocity else JointReader
        self.joint_reader = reader(node, config, self.ages, with_parts=with_parts)
        self._rewinds = 0  # Those of the joints' stamps, as of the last new pose.

    @property
    def conflict(self) -> Reason | None:
        """Why the readings cannot be used, if they cannot."""
        if text := self.joint_reader.conflict:
            return Reason("joint_conflict", text)
        return Reason("wrong_frame", text) if (text := self.pose_reader.conflict) else None

    def poll(self) -> Instant:
        """Takes in what has come, and returns the present."""
        now = self.clock.now()
        if (pose := self.pose_reader.poll(now)) is not None:
            self.pose, self._rewinds = pose, self.joint_reader.rewinds
        joints = self.joint_reader.poll(now)
        # After a restart the joints wait for a pose, so that the jump is the first thing that is seen.
        if joints is not None and (self.pose is None or self._rewinds == self.joint_reader.rewinds):
            self.joints = joints
        return now

    def missing(self) -> list[str]:
        """What has never come, or cannot be read."""
        unusable = self.conflict or self.ages.objection(self.clock.now())
        sources = {
            f"the topic {CLOCK_TOPIC}": self.clock.started,
            self.joint_reader.lacking: self.joints or unusable,
            f"the pose from {self.pose_reader.source}": self.pose or unusable,
            f"usable readings. {unusable}": not unusable,
        }
        return [name for name, has_come in sources.items() if not has_come]
