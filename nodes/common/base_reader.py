"""How fast a differential base moves, from its odometry, and where its parts are."""

import math

from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.ages import Ages
from curiosity_bt.nodes.common.inbox import Inbox, sensor
from curiosity_bt.nodes.common.parts import JOINTS_DEPTH, PartJoints
from curiosity_bt.nodes.common.pose_reader import Fix
from curiosity_bt.rover.vocabulary import Instant, Joints, wrapped


class BaseReader:
    """It stands in for `JointReader`. Some drivers leave the twist empty, and then the poses tell.

    They also tell where the twist is faster than `safety.max_speed_mps`: a TurtleBot 3 reports about
    125 rad/s as its yaw wraps. One pose that leaps, as at a localiser's correction, is no speed either.
    """

    conflict: str | None = None
    rewinds = 0

    def __init__(self, node: Node, config: Config, ages: Ages, *, with_parts: bool = False) -> None:
        self._topic, self._ages = config.topics.odometry, ages
        self._inbox = Inbox.on(node, Odometry, self._topic, sensor())
        self._parts, self._joints = PartJoints(config, ages), None
        if with_parts and config.robot.fitted:
            self._joints = Inbox.on(node, JointState, config.topics.joint_states, sensor(JOINTS_DEPTH))
        self._half_track_m = config.robot.base.track_m / 2
        self._before: Fix | None = None
        self._has_twist = self._has_leapt = False
        self._fastest, self._last = config.safety.max_speed_mps, (0.0, 0.0)
        self.lacking = f"the speed on {self._topic}"

    def poll(self, now: Instant) -> Joints | None:
        """A new reading, if there is one. Its speed is that of the faster wheel."""
        if self._joints is not None:
            self._parts.take(self._joints.take_raw(), self._joints.decode, now)
        if (message := self._inbox.newest()) is None:
            return None
        before, fix = self._before, Fix.of_odometry(message)
        if before is not None and fix.stamp_s == before.stamp_s:
            return None
        self._before = after = fix._replace(stamp_s=fix.stamp_s or now.rover_s)
        velocity = message.twist.twist.linear.x, message.twist.twist.angular.z
        self._has_twist = self._has_twist or any(velocity)
        if (not self._has_twist or self._is_too_fast(velocity)) and before and after.stamp_s > before.stamp_s:
            velocity = self._velocity(before, after)
        is_noise = self._is_too_fast(velocity) and not self._has_leapt
        self._has_leapt = self._is_too_fast(velocity)
        forward_mps, turn_radps = self._last = self._last if is_noise else velocity
        speed_mps = abs(forward_mps) + abs(turn_radps) * self._half_track_m
        taken = self._ages.date(self._topic, fix.stamp_s, now)
        return Joints(0.0, 0.0, speed_mps, taken, self._parts.fresh(now), forward_mps, turn_radps)

    def _is_too_fast(self, velocity: tuple[float, float]) -> bool:
        return any(abs(each) > self._fastest for each in velocity)

    def _velocity(self, before: Fix, after: Fix) -> tuple[float, float]:
        dt_s, dx_m, dy_m = after.stamp_s - before.stamp_s, after.x_m - before.x_m, after.y_m - before.y_m
        forward_m = dx_m * math.cos(after.yaw_rad) + dy_m * math.sin(after.yaw_rad)
        return forward_m / dt_s, wrapped(after.yaw_rad - before.yaw_rad) / dt_s
