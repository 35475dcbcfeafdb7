"""The embedded rover behind the interface of the Curiosity demo. Like the demo, it enforces nothing."""

import functools
import time
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Empty

from curiosity_bt.common.errors import InputError
from curiosity_bt.nodes.common.clock import CLOCK_TOPIC, RoverClock
from curiosity_bt.nodes.common.inbox import reliable
from curiosity_bt.nodes.common.program import Program
from curiosity_bt.nodes.common.velocity import velocity_type
from curiosity_bt.nodes.rover_sim.camera import Exposure, SimCamera
from curiosity_bt.nodes.rover_sim.state import StatePublisher
from curiosity_bt.rover.vocabulary import TILT_UP_RAD, AnyCommand, Command, services_of
from curiosity_bt.sim.body import VelocityBody
from curiosity_bt.sim.rover import JOINTS_PERIOD_S, VIEW_PERIOD_S, EmbeddedRover

IS_UP = "rover_sim is up"  # The launch file waits for these words.
_PERIOD_S = 0.04
_LONGEST_STEP_S = 0.4  # In rover time. A process that was held up goes on from where it was.
_BAD_SPEED = "speed must be above 0 and at most 10, and anything but 1 needs use_sim_time."


class RoverSim(Program):
    """It publishes /clock, unless something else does. Under `use_sim_time` it then follows that."""

    leave_within_s = 3.5

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        config, topics = self.config, self.config.topics
        seed = self.parameter("seed", 0, "The seed of the terrain")
        about = "Rover seconds for each wall second. Needs use_sim_time, and can be set while it runs"
        self._speed = self.parameter("speed", 1.0, about, fixed=False)
        node.declare_parameter("paused", False)
        self._clock = RoverClock(node)
        if not self._is_a_speed(self._speed):
            raise InputError(_BAD_SPEED)
        node.add_on_set_parameters_callback(self._on_parameters)
        self._refuse_a_second_rover()

        self.announce("rover_sim")
        self._rover = EmbeddedRover(config, seed=seed)
        self._state = StatePublisher(node, config, self._rover)
        self._camera = SimCamera(node, self.config, seed=seed)
        self._clocks: Any = None  # The publisher, while it leads.
        self._offset_s = 0.0  # From the rover's own time to that on /clock.
        self._calls: dict[AnyCommand, list[Future]] = {command: [] for command in services_of(config.robot)}
        side_by_side = ReentrantCallbackGroup()
        for command in self._calls:
            serve = functools.partial(self._serve, command)
            node.create_service(Empty, config.service_of(command.value), serve, callback_group=side_by_side)
        node.create_subscription(velocity_type(config), topics.cmd_vel, self._on_velocity, reliable(10))
        if not config.robot.kind.takes_velocity:
            node.create_subscription(Float64MultiArray, topics.wheel_commands, self._on_wheels, reliable(10))
        self._before = self._clock.now()
        self._joints_due_s = self._view_due_s = 0.0
        self._frozen: Exposure | None = None
        self._leaves_s: float | None = None
        self.every(_PERIOD_S, self._step)
        print(
            f"{IS_UP}: the embedded rover, with the names of the {config.robot.profile} profile.", flush=True
        )

    def begin_to_leave(self) -> None:
        """It stays a little, so that nodes which end with it can measure the standstill."""
        self._leaves_s = time.monotonic() + 0.7

    def may_leave(self) -> bool:
        has_supervisor = self.node.count_publishers(self.config.topics.lease) > 0
        return self._leaves_s is not None and time.monotonic() > self._leaves_s and not has_supervisor

    def close(self) -> None:
        self._camera.close()

    def _is_a_speed(self, value: Any) -> bool:
        return type(value) in (int, float) and 0 < value <= 10 and (value == 1 or self._clock.simulated)

    def _on_parameters(self, parameters: Any) -> Any:
        for speed in (each.value for each in parameters if each.name == "speed"):
            if not self._is_a_speed(speed):
                return SetParametersResult(successful=False, reason=_BAD_SPEED)
            self._speed = speed
        return SetParametersResult(successful=True)

    def _refuse_a_second_rover(self) -> None:
        node, topics = self.node, self.config.topics
        clients = [
            node.create_client(Empty, self.config.service_of(command.value))
            for command in services_of(self.config.robot)
            if isinstance(command, Command)
        ]
        time.sleep(self.config.ros.discovery_s)
        taken = [client.srv_name for client in clients if client.service_is_ready()]
        if node.count_publishers(topics.odometry):
            taken.append(topics.odometry)
        for client in clients:
            node.destroy_client(client)
        if taken:
            raise InputError(
                f"A rover already answers to {taken[0]}, so rover_sim does not start. "
                "Attach to it with rover:=curiosity or rover:=external, or stop it, "
                "or give this one a namespace:=."
            )

    async def _serve(self, command: AnyCommand, _request: Any, response: Any) -> Any:
        landed = Future(executor=self.node.executor)
        self._calls[command].append(landed)
        self._rover.send(command)
        await landed
        return response

    def _on_velocity(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        if isinstance(self._rover.body, VelocityBody):
            self._rover.body.set_velocity(twist.linear.x, twist.angular.z)
            return
        turn = Command.TURN_LEFT if twist.angular.z > 0 else Command.TURN_RIGHT
        drive = turn if twist.angular.z else Command.MOVE_FORWARD
        self._rover.body.obey(drive if twist.linear.x > 0 else Command.MOVE_STOP)

    def _on_wheels(self, rates: Any) -> None:
        if not any(rates.data):
            self._rover.body.obey(Command.MOVE_STOP)

    def _leads(self) -> bool:
        """It takes /clock up where another has left it. If two do so at once, the first by name stays."""
        node = self.node
        count = node.count_publishers(CLOCK_TOPIC)
        if self._clocks is None and not count:
            self._clocks = node.create_publisher(Clock, CLOCK_TOPIC, reliable())
            self._offset_s = self._clock.stamp_s() - self._rover.now().rover_s
        elif (
            self._clocks is not None
            and count > 1
            and any(
                each.node_name != node.get_name() or each.node_namespace < node.get_namespace()
                for each in node.get_publishers_info_by_topic(CLOCK_TOPIC)
            )
        ):
            node.destroy_publisher(self._clocks)
            self._clocks = None
        return self._clocks is not None

    def _step(self) -> None:
        rover, before, now = self._rover, self._before, self._clock.now()
        self._before = now
        leads = self._leads()
        follows = self._clock.simulated and not leads
        dt_s = now.rover_s - before.rover_s if follows else (now.wall_s - before.wall_s) * self._speed
        if self._leaves_s is not None:
            rover.body.obey(Command.MOVE_STOP)
        began_s = rover.now().rover_s
        rover.step(0.0 if self.node.get_parameter("paused").value else min(dt_s, _LONGEST_STEP_S))
        for reply in rover.take_replies():
            self._calls[reply.command].pop(0).set_result(None)
        rover_s = rover.now().rover_s
        stamp_s = rover_s + self._offset_s if self._clock.simulated and leads else self._clock.stamp_s()
        stamp = Time(nanoseconds=round(stamp_s * 1e9)).to_msg()
        if rover_s > began_s:
            self._state.roll(rover_s - began_s)
            self._publish(stamp, rover_s)
        if leads and (rover_s > began_s or self._clock.simulated):
            self._clocks.publish(Clock(clock=stamp))

    def _publish(self, stamp: Any, rover_s: float) -> None:
        """Each topic comes at its simulated rate, so on a slow clock it comes seldom."""
        body, faults = self._rover.body, self._rover.faults
        if "stale_joints" not in faults and rover_s >= self._joints_due_s:
            self._joints_due_s = max(self._joints_due_s + JOINTS_PERIOD_S, rover_s)
            self._state.publish_joints(stamp)
        if rover_s < self._view_due_s:
            return
        self._view_due_s = max(self._view_due_s + VIEW_PERIOD_S, rover_s)
        if "stale_signal" not in faults:
            self._state.publish_signals()
        if "stale_pose" not in faults:
            self._state.publish_pose(stamp)
        is_up = body.tilt_rad == TILT_UP_RAD  # A view from just short of it would only delay the right one.
        view = (
            (body.x_m, body.y_m, self.config.robot.bearing_rad(body.yaw_rad, body.pan_rad)) if is_up else None
        )
        exposure = Exposure(stamp, view, corrupt="camera_corrupt" in faults)
        self._frozen = (self._frozen or exposure) if "camera_frozen" in faults else None
        if "camera_dropout" not in faults:
            self._camera.offer(self._frozen or exposure)


PROGRAM = RoverSim
