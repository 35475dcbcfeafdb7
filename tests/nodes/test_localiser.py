"""A pose in `map`, and odometry with noise."""

import math

import pytest
from nav_msgs.msg import Odometry

from curiosity_bt.nodes.common.sensors import Sensors
from curiosity_bt.rover.vocabulary import distance_between
from curiosity_bt.safety.monitor import Monitor
from support.guards import DIFF
from support.missions import config


class Feed:
    """Sends odometry one sample at a time, 50 ms apart by its stamps, and returns the state after each."""

    def __init__(self, rig, frame):
        settings = config(DIFF, "ros.age_from=arrival")
        self._rig, self._frame, self._count = rig, frame, 0
        self._sensors, self._monitor = Sensors(rig.node, settings), Monitor(settings)
        self._publisher = rig.node.create_publisher(Odometry, "/odom", 1)

    def __call__(self, x_m, *, yaw_rad=0.0, turn_radps=0.0):
        message, sensors, self._count = Odometry(child_frame_id="base_link"), self._sensors, self._count + 1
        message.header.frame_id, message.header.stamp.nanosec = self._frame, self._count * 50_000_000
        pose = message.pose.pose
        pose.position.x, pose.orientation.z, pose.orientation.w = (
            x_m,
            math.sin(yaw_rad / 2),
            math.cos(yaw_rad / 2),
        )
        message.twist.twist.angular.z = turn_radps
        pose_before, joints_before = sensors.pose, sensors.joints

        def has_come():
            self._publisher.publish(message)
            sensors.poll()
            return sensors.pose is not pose_before and sensors.joints is not joints_before

        self._rig.until(has_come)
        return self._monitor.update(sensors.pose, sensors.joints, sensors.poll())


def test_a_correction_in_the_map_is_no_travel_and_no_speed_but_a_leap_is_a_jump(rig):
    feed = Feed(rig, "map")

    first, _, corrected, last, leapt = map(feed, (0.0, 0.01, 0.52, 0.53, 9.0))

    assert (last.x_m, last.jumps, last.record()["corrected"]) == (0.53, 0, [0.5, 0, 0])
    assert distance_between(first, last) == pytest.approx(0.03) and corrected.speed_mps == pytest.approx(0.2)
    assert leapt.jumps == 1


def test_the_same_step_in_the_odometrys_own_frame_is_a_jump(rig):
    feed = Feed(rig, "odom")

    assert [feed(x_m).jumps for x_m in (0.0, 0.5)] == [0, 1]


def test_the_spike_of_a_turtlebots_twist_as_its_yaw_wraps_is_no_speed(rig):
    feed, edge_rad = Feed(rig, "odom"), math.pi - 0.0125
    samples = [(edge_rad - 0.025, 0.5), (edge_rad, 0.5), (-edge_rad, -125.0), (edge_rad, 125.0)]

    speeds = [feed(0.0, yaw_rad=yaw_rad, turn_radps=rate).speed_mps for yaw_rad, rate in samples]

    assert speeds == pytest.approx([0.5 * 0.15] * 4)
