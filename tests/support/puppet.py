"""Rovers that a test holds the strings of. They live on the rig's node, and speak real DDS."""

import array
import math
import time
from collections import deque

import cv2
import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer, CancelResponse
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Float64MultiArray, Header
from std_srvs.srv import Empty
from trajectory_msgs.msg import JointTrajectory

from curiosity_bt.action import Mission
from curiosity_bt.nodes.common.inbox import reliable
from curiosity_bt.rover.vocabulary import DEMO_COMMANDS
from support.ros import DOCK

FORWARD = (2.0, 3.0, 2.0, -2.0, -3.0, -2.0)
STILL = (0.0,) * 6
STOWED_RAD = 1.57


def jpeg_frame(bgr=(200, 200, 200)):
    encoded = cv2.imencode(".jpg", np.full((240, 320, 3), bgr, np.uint8))[1]
    return CompressedImage(format="jpeg", data=array.array("B", encoded.tobytes()))


def raw_frame(rgb=(200, 200, 200), *, size=(320, 240), padding=0):
    row = bytes(rgb) * size[0] + bytes(padding)
    return Image(
        width=size[0], height=size[1], step=len(row), encoding="rgb8", data=array.array("B", row * size[1])
    )


class Puppet:
    """Publishes the joints, pose and frame that its attributes say, and notes what it is told in `heard`."""

    def __init__(self, rig, *, services=DEMO_COMMANDS, camera_qos=None, period_s=0.05):
        rig.configure(ros={"pose_source": "odometry"})
        self.node, self._topics = node, topics = rig.node, rig.config.topics
        self.x_m, self.y_m, self.yaw_rad, self.tilt_rad, self.pan_rad = 0.0, 0.0, 0.0, 0.0, 0.0
        self.rates = STILL
        self.frame = None
        self.frame_age_s = 0.0
        self.has_pose = True
        self.stops_on = {"move_stop", "cmd_vel", "wheels"}
        self.heard = []
        self._angles = [0.0] * 6
        self._before_s = self.time_s()
        self._joints = node.create_publisher(JointState, topics.joint_states, 10)
        self._odometry = node.create_publisher(Odometry, topics.odometry, 10)
        self._cameras = {
            CompressedImage: node.create_publisher(
                CompressedImage, topics.image_compressed, camera_qos or reliable()
            ),
            Image: node.create_publisher(Image, topics.image_raw, camera_qos or reliable()),
        }
        for command in services:
            self.offer(command)
        node.create_subscription(Twist, topics.cmd_vel, lambda _: self.hear("cmd_vel"), 10)
        node.create_subscription(Float64MultiArray, topics.wheel_commands, self.on_wheels, 10)
        node.create_timer(period_s, self.step)

    def offer(self, command):
        self.node.create_service(
            Empty, f"/{command.value}", lambda _, reply: self.hear(command.value) or reply
        )

    def time_s(self):
        return time.time()

    def on_wheels(self, message):
        assert tuple(message.data) == STILL
        self.hear("wheels")

    def hear(self, name):
        self.heard.append(name)
        if name in self.stops_on:
            self.rates = STILL
        elif name == "move_forward":
            self.rates = FORWARD

    def move(self, dt_s):
        self._angles = [angle + rate * dt_s for angle, rate in zip(self._angles, self.rates, strict=True)]

    def step(self):
        now_s = self.time_s()
        self.move(now_s - self._before_s)
        self._before_s = now_s
        self.publish_joints(now_s)
        self.publish_views(now_s)

    def joint_state(self, now_s):
        names = [*self._topics.wheel_joints, "arm_01_joint", "mast_02_joint", "mast_p_joint"]
        position = [*self._angles, 0.0, self.pan_rad, self.tilt_rad]
        return JointState(header=_header(now_s), name=names, position=position, velocity=[math.nan] * 9)

    def publish_joints(self, now_s):
        self._joints.publish(self.joint_state(now_s))

    def publish_views(self, now_s):
        if self.has_pose:
            odometry = Odometry(header=_header(now_s, "/odom"), child_frame_id="/base_footprint")
            pose = odometry.pose.pose
            pose.position.x, pose.position.y = self.x_m, self.y_m
            pose.orientation.z, pose.orientation.w = math.sin(self.yaw_rad / 2), math.cos(self.yaw_rad / 2)
            self._odometry.publish(odometry)
        if self.frame is not None:
            self.frame.header = _header(now_s - self.frame_age_s)
            self._cameras[type(self.frame)].publish(self.frame)


class GazeboStandIn(Puppet):
    """Plays Gazebo for the demo's own nodes: it obeys their controller topics, and publishes /clock."""

    def __init__(self, rig, *, speed=1.0, **options):
        self._began_s, self._speed = time.monotonic(), speed
        super().__init__(rig, services=(), **options)
        rig.configure(ros={"pose_source": "tf"})
        self.frame = raw_frame(size=(800, 800))
        self.stops_on = set()
        self.has_bridge = True
        """One bridge carries both /clock and the odometry."""
        self.unsafe_s = 0.0
        self._steer_rad = self._viewed_s = 0.0
        self._waypoints = []
        self._clock = self.node.create_publisher(Clock, "/clock", 10)
        for name, obey in {"mast_joint_trajectory": self._on_mast, "steer_position": self._on_steer}.items():
            self.node.create_subscription(JointTrajectory, f"/{name}_controller/joint_trajectory", obey, 10)

    def time_s(self):
        return (time.monotonic() - self._began_s) * self._speed

    def on_wheels(self, message):
        self.rates = tuple(message.data)

    def _on_steer(self, message):
        self._steer_rad = message.points[-1].positions[0]

    def _on_mast(self, message):
        self._waypoints = [
            (self._before_s + each.time_from_start.sec, *each.positions[:2]) for each in message.points
        ]

    def move(self, dt_s):
        super().move(dt_s)
        distance_m = self.rates[0] * 0.2426 * dt_s
        self.yaw_rad += distance_m * math.tan(self._steer_rad) / 1.04
        self.x_m += distance_m * math.cos(self.yaw_rad)
        self.y_m += distance_m * math.sin(self.yaw_rad)
        if self._waypoints:
            due_s, tilt_rad, pan_rad = self._waypoints[0]
            share = dt_s / max(due_s - self._before_s, dt_s)
            self.tilt_rad += (tilt_rad - self.tilt_rad) * share
            self.pan_rad += (pan_rad - self.pan_rad) * share
            self._waypoints = self._waypoints[share >= 1 :]
        if distance_m and abs(self.tilt_rad - STOWED_RAD) > 0.1:
            self.unsafe_s += dt_s

    def publish_clock(self):
        self._clock.publish(Clock(clock=_header(self.time_s()).stamp))

    def publish_views(self, now_s):
        if self.has_bridge:
            self.publish_clock()
            if now_s - self._viewed_s >= 0.095 * self._speed:
                self._viewed_s = now_s
                super().publish_views(now_s)


class Wheeled:
    """An outside robot with /cmd_vel and /odom, and no timeout of its own. Its odometry can be late."""

    def __init__(self, rig):
        rig.configure(robot={"profile": "diff_drive"})
        self.x_m = self.speed_mps = self.delay_s = self.clock_off_s = 0.0
        self.world_frame, self.has_twist, self.frame = "odom", True, jpeg_frame()
        self._before_s, self._queue = time.time(), deque()
        self._odometry = rig.node.create_publisher(Odometry, "/odom", 10)
        self._camera = rig.node.create_publisher(CompressedImage, "/camera/image_raw/compressed", 1)
        rig.node.create_subscription(Twist, "/cmd_vel", self._obey, 10)
        rig.node.create_timer(0.05, self._step)

    def _obey(self, twist):
        self.speed_mps = twist.linear.x

    def _step(self):
        now_s = time.time()
        self.x_m, self._before_s = self.x_m + self.speed_mps * (now_s - self._before_s), now_s
        self.frame.header = header = _header(now_s + self.clock_off_s, self.world_frame)
        odometry = Odometry(header=header, child_frame_id="base_link")
        odometry.pose.pose.position.x = self.x_m
        odometry.twist.twist.linear.x = self.speed_mps * self.has_twist
        self._queue.append((now_s, odometry))
        while self._queue and self._queue[0][0] <= now_s - self.delay_s:
            self._odometry.publish(self._queue.popleft()[1])
        self._camera.publish(self.frame)


class Dock:
    """An action server that drives a robot until its goal is cancelled, whatever else the robot is told."""

    def __init__(self, rig):
        (module := rig.folder / "dock.py").write_text(DOCK)
        rig.configure(agent={"modules": [str(module)]})
        self.goals = []
        self.server = ActionServer(
            rig.node,
            Mission,
            "/dock",
            print,
            handle_accepted_callback=self.goals.append,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        rig.on_exit(self.server.destroy)

    @property
    def drives(self):
        return any(not goal.is_cancel_requested for goal in self.goals)


def _header(time_s, frame=""):
    return Header(stamp=Time(nanoseconds=round(time_s * 1e9)).to_msg(), frame_id=frame)
