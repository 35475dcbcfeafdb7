"""`doctor --ros`: each service, topic and TF frame of the rover, and the middleware. It commands nothing."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rclpy.node import Node
from rclpy.utilities import get_rmw_implementation_identifier
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.robot import ARM
from curiosity_bt.nodes.clients.client_node import ClientNode, launch_command
from curiosity_bt.nodes.clients.finding import Finding
from curiosity_bt.nodes.common.ages import REMEDY, Ages
from curiosity_bt.nodes.common.agreement import CLIENT, REBUILD, Agreement, Settings, is_given
from curiosity_bt.nodes.common.clock import CLOCK_TOPIC, RoverClock, seconds
from curiosity_bt.nodes.common.frames import Camera, decode
from curiosity_bt.nodes.common.inbox import Inbox, sensor
from curiosity_bt.nodes.common.joint_reader import JointReader
from curiosity_bt.nodes.common.namespace import in_namespace
from curiosity_bt.nodes.common.parts import JOINTS_DEPTH, PartJoints, RobotService
from curiosity_bt.nodes.common.pose_reader import OdometrySource, PoseReader
from curiosity_bt.nodes.common.scoring import with_true_scorer
from curiosity_bt.nodes.common.signals import SignalReader
from curiosity_bt.nodes.common.transforms import HAS_TF
from curiosity_bt.nodes.common.velocity import velocity_type
from curiosity_bt.nodes.supervisor.navigator import Navigator
from curiosity_bt.rover.vocabulary import Instant, Pose, is_optional, services_of
from curiosity_bt.safety.signals import Signals
from curiosity_bt.srv import CaptureAndScore

DEMO_MIDDLEWARE = "rmw_cyclonedds_cpp"
_LISTEN_S = 3.0  # In wall time ...
_LISTEN_ROVER_S = 0.5  # ... and in rover time, if something is still missing.
_LONGEST_LISTEN_S = 30.0
_INSTALL = "sudo apt install ros-$ROS_DISTRO-"


def check_rover(config: Config, folder: Path | None = None) -> Iterator[Finding]:
    with contextlib.closing(ClientNode("doctor", config)) as client_node:
        checkup = Checkup(client_node, in_namespace(config), folder)
        client_node.wait_for(checkup.finds_the_rover)
        # A slow simulator has had no time yet to send each topic, nor a second publisher to show itself.
        client_node.wait_for(checkup.has_heard_enough, _LONGEST_LISTEN_S)
        client_node.wait_for(
            lambda: all(each.verdict == "ok" for each in checkup.of_nodes()), config.ros.discovery_s
        )
        yield checkup.of_middleware()
        yield from checkup.of_rover()
        yield from checkup.of_nodes()


class _HeardClock(RoverClock):
    """It is simulated from the moment that /clock is heard, since `doctor` has no `use_sim_time`."""

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        self._clocks = Inbox.on(node, Clock, CLOCK_TOPIC, sensor())
        self._heard_s: float | None = None

    @property
    def simulated(self) -> bool:
        return self._heard_s is not None

    def stamp_s(self) -> float:
        return super().stamp_s() if self._heard_s is None else self._heard_s

    def listen(self) -> Instant | None:
        """What /clock has told since the last call."""
        if (message := self._clocks.newest()) is None:
            return None
        self._heard_s = seconds(message.clock)
        return Instant(self._heard_s, time.monotonic())


class Checkup:
    def __init__(self, client_node: ClientNode, config: Config, folder: Path | None) -> None:
        self._node, self._config = client_node.node, config
        node, topics = client_node.node, config.topics
        self._start = f"Start the Curiosity demo or rover_sim in {client_node.domain}, or mend topics.yaml."
        self._is_curiosity = not config.robot.kind.takes_velocity
        if not self._is_curiosity:
            self._start = f"Start the robot or rover_sim in {client_node.domain}, or fix topics.yaml."
        commands = services_of(config.robot)
        self._services = {each: RobotService(node, config, each) for each in commands}
        self._navigator = Navigator(node, name) if (name := config.robot.base.navigate) else None
        self._clock = _HeardClock(node)
        self._ages = Ages(self._clock, config)
        self._agreement = Agreement(node, config, Settings.of(CLIENT, config, folder))
        self._signals = SignalReader(node, config, self._ages)
        self._values = Signals(config)
        self._ours = {
            "adapter": node.create_client(Trigger, topics.of_adapter("get_status")),
            "capture": node.create_client(CaptureAndScore, topics.capture_and_score),
            "supervisor": node.create_client(Trigger, topics.abort),
        }
        self._joints = JointReader(node, config, self._ages) if self._is_curiosity else None
        self._parts = PartJoints(config, self._ages)
        self._part_states = Inbox.on(node, JointState, topics.joint_states, sensor(JOINTS_DEPTH))
        self._odometry = OdometrySource(node, topics.odometry)
        self._poses = PoseReader(node, config, self._clock, self._ages)
        self._pose: Pose | None = None
        self._camera = Camera(node, topics)
        self._began_s = time.monotonic()
        self._times: tuple[Instant, Instant] | None = None  # The first and the latest that /clock told.
        self._fix: Any = None
        self._frame: Any = None

    def finds_the_rover(self) -> bool:
        return not any(check.verdict == "miss" for check in list(self.of_rover()))

    def has_heard_enough(self) -> bool:
        is_found, now_s = self.finds_the_rover(), time.monotonic()
        if self._signals.awaited(_LONGEST_LISTEN_S):
            return False
        if self._times is None:
            return now_s - self._began_s >= _LISTEN_S
        first, last = self._times
        is_slow = last.rover_s - first.rover_s < _LISTEN_ROVER_S and now_s - last.wall_s < 2 * _LISTEN_S
        return now_s - first.wall_s >= _LISTEN_S and (is_found or not is_slow)

    def of_middleware(self) -> Finding:
        ours = get_rmw_implementation_identifier()
        if not self._is_curiosity:
            return Finding("middleware", "ok", f"{ours}. The robot should use the same")
        if ours == DEMO_MIDDLEWARE:
            return Finding("middleware", "ok", f"{ours}, as in the Curiosity demo")
        remedy = f"export RMW_IMPLEMENTATION={DEMO_MIDDLEWARE}\n{_INSTALL}rmw-cyclonedds-cpp"
        detail = f"{ours}, while the Curiosity demo uses {DEMO_MIDDLEWARE}"
        if "rover_sim" in self._node.get_node_names():
            return Finding("middleware", "warn", f"{detail}. It does for rover_sim", remedy)
        return Finding("middleware", "miss", detail, remedy)

    def of_rover(self) -> Iterator[Finding]:
        """What has been heard so far."""
        topics = self._config.topics
        for command, client in self._services.items():
            if is_optional(command) and not client.is_ready():
                yield Finding(client.name, "warn", "is not offered, so missions go without the arm")
            else:
                yield _found(client.name, client.is_ready(), "is offered", "is not offered", self._start)
        if self._navigator:
            lacking, remedy = self._navigator.lacking(), "Start Nav2, or check robot.base.navigate."
            yield _found("navigation", not lacking, "is offered", f"needs {lacking}", remedy)
        yield self._of_clock()
        if self._joints is not None:
            yield self._of_joints(self._joints)
        yield from self._of_parts()
        yield from self._of_signals()
        yield from self._of_pose()
        yield self._of_camera()
        yield self._of_scorer()
        for source, text in self._ages.late(self._clock.now()).items():
            yield Finding(source, "miss", text, f"{REMEDY}.")
        for topic in (topics.cmd_vel, topics.wheel_commands)[: 1 + self._is_curiosity]:
            remedy = f"A stop cannot {'escalate to' if self._is_curiosity else 'reach'} it. {self._start}"
            yield _found(topic, self._node.count_subscribers(topic), "is heard", "has no subscriber", remedy)

        kinds = {each.topic_type for each in self._node.get_subscriptions_info_by_topic(topics.cmd_vel)}
        ours = f"geometry_msgs/msg/{velocity_type(self._config).__name__}"
        if kinds and ours not in kinds:
            remedy = f"Set robot.base.stamped to {str(not self._config.robot.base.stamped).lower()}."
            yield Finding(topics.cmd_vel, "miss", f"takes {', '.join(sorted(kinds))}, not {ours}", remedy)

    def of_nodes(self) -> Iterator[Finding]:
        running = [name for name, client in self._ours.items() if client.service_is_ready()]
        for name in self._ours:
            if name in running:
                yield Finding(name, "ok", "is running")
            else:
                rover = "curiosity" if self._is_curiosity else "external config_dir:=DIR"
                yield Finding(name, "warn", "is not running", launch_command(self._config, f"rover:={rover}"))

        if self._node.count_publishers(topic := self._config.topics.heartbeat) > 1:
            remedy = (
                "Give each robot its own robot.namespace. An adapter that was killed lingers for a while."
            )
            yield Finding(topic, "warn", "has more than one adapter", remedy)
        if objection := self._agreement.objection():
            detail, _, remedy = objection.rpartition(". ")
            yield Finding("settings", "miss", detail, f"{remedy}.")
        elif unheard := self._agreement.unheard(*running):
            yield Finding("settings", "miss", f"none come from the {' or the '.join(unheard)}", REBUILD)
        elif running:
            yield Finding("settings", "ok", "yours are in force in the nodes, and those agree")

    def _of_scorer(self) -> Finding:
        try:
            scorer = with_true_scorer(self._node, self._config).quality.scorer
        except InputError as error:
            return Finding("scorer", "miss", "does not suit this robot", str(error))
        how = {"position": "where the rover stands", "image": "their brightness"}.get(scorer, scorer)
        return Finding("scorer", "ok", f"pictures are scored by {how}")

    def _of_clock(self) -> Finding:
        if (now := self._clock.listen()) is not None:
            if self._times is None or now.rover_s < self._times[1].rover_s:
                self._times = (now, now)
            elif now.rover_s > self._times[1].rover_s:
                self._times = (self._times[0], now)
        if self._times is None and not self._is_curiosity:
            return Finding(
                CLOCK_TOPIC, "warn", "is silent, as on a real robot", "Launch with use_sim_time:=false."
            )
        if self._times is None:
            return Finding(CLOCK_TOPIC, "miss", "is silent", self._start)
        first, last = self._times
        if first is last:
            return Finding(CLOCK_TOPIC, "miss", "stands still", "Press play in Gazebo.")
        factor = (last.rover_s - first.rover_s) / (last.wall_s - first.wall_s)
        detail = f"advances, with a real-time factor of {factor:.2g}"
        if factor < self._config.safety.slowest_clock_rate:
            return Finding(CLOCK_TOPIC, "warn", detail, "Speed it up, or lower safety.slowest_clock_rate.")
        return Finding(CLOCK_TOPIC, "ok", detail)

    def _of_signals(self) -> Iterator[Finding]:
        self._signals.poll(now := self._clock.now())
        self._values.update(self._signals.readings, now)
        for name, signal in self._config.robot.signals.items():
            if (value := self._values.values[name]) is not None:
                yield Finding(signal.topic, "ok", f"{name} is {value:.3g}")
                continue
            detail, _, remedy = f"{name} is {self._values.faults[name]}".partition(". ")
            remedy = remedy or f"Check robot.signals.{name}"
            if name in self._config.guarded_signals:
                yield Finding(signal.topic, "miss", detail, f"Its guard will refuse. {remedy}.")
            elif name in self._signals.readings or is_given(self._config, f"robot.signals.{name}"):
                yield Finding(signal.topic, "warn", detail, f"A condition on it will fail. {remedy}.")

    def _of_joints(self, joints: JointReader) -> Finding:
        topic = self._config.topics.joint_states
        joints.poll(self._clock.now())
        if joints.conflict:
            return Finding(topic, "miss", joints.conflict, "A joint_state_publisher is a common cause.")
        if joints.heard and joints.missing:
            return Finding(topic, "miss", f"lacks {', '.join(joints.missing)}", "Mend them in topics.yaml.")
        remedy = f"The demo's controllers start late, so try again. {self._start}"
        return _found(topic, joints.heard, "has the mast and wheels", "is silent", remedy)

    def _of_parts(self) -> Iterator[Finding]:
        topic, now = self._config.topics.joint_states, self._clock.now()
        self._parts.take(self._part_states.take_raw(), self._part_states.decode, now)
        for name, part in self._config.robot.fitted.items():
            if angles := self._parts.fresh(now).get(name):
                yield Finding(
                    name, "ok", f"is {part.pose_at(angles).replace('between', 'between its poses')}"
                )
            else:
                detail = f"needs the joints {', '.join(part.joints)} on {topic}"
                yield Finding(name, "warn" if name == ARM else "miss", detail, f"Check robot.parts.{name}.")

    def _of_pose(self) -> Iterator[Finding]:
        topic = self._config.topics.odometry
        self._fix = self._odometry.latest() or self._fix
        self._pose = self._poses.poll(self._clock.now()) or self._pose
        if self._node.count_publishers(topic) > 1:
            yield Finding(topic, "miss", "has more than one publisher", "Two rovers are running. Stop one.")
        else:
            yield _found(topic, self._fix, _x_of(self._fix), "is silent", self._start)
        if self._poses.conflict:
            detail, _, remedy = self._poses.conflict.partition(". ")
            yield Finding("frames", "miss", detail, f"{remedy}.")
        elif self._poses.source != topic:
            remedy = f"Start what publishes it, such as the localiser. {self._start}"
            yield _found(self._poses.source, self._pose, _x_of(self._pose), "is not known", remedy)
        elif self._config.ros.pose_source == "tf" and not HAS_TF:
            remedy = f"{_INSTALL}tf2-ros-py"
            yield Finding("TF", "warn", "is not checked, and the pose comes from odometry", remedy)

    def _of_camera(self) -> Finding:
        topics = self._config.topics
        if (frame := self._camera.newest()) is not None:
            stamp_s, limit_s = seconds(frame.header.stamp), self._config.ros.frame_wait_s
            self._ages.date("camera", stamp_s, self._clock.now(), limit_s=limit_s)
            self._frame = self._frame or frame
        if self._frame is None:
            self._camera.tune()
        if self._frame is None:
            detail = f"{topics.image_compressed} and {topics.image_raw} are silent"
            return Finding("camera", "miss", detail, self._start)
        try:
            height, width = decode(self._frame).shape[:2]
        except ValueError as error:
            return Finding(
                "camera", "miss", str(error), "Check the camera's driver, and its name in topics.yaml."
            )
        topic = topics.image_raw if hasattr(self._frame, "encoding") else topics.image_compressed
        return Finding("camera", "ok", f"{width} x {height} on {topic}")


def _found(name: str, evidence: object, there: str, absent: str, remedy: str) -> Finding:
    return Finding(name, "ok", there) if evidence else Finding(name, "miss", absent, remedy)


def _x_of(fix: Any) -> str:
    return f"X {fix.x_m:.2f} m" if fix else ""
