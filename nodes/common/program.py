"""What the five nodes share: parameters, config, one thread, and an exit that stops the rover first."""

import importlib
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String
from std_srvs.srv import Empty, Trigger

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.nodes.common.agreement import Settings
from curiosity_bt.nodes.common.inbox import Inbox, latched, reliable
from curiosity_bt.nodes.common.moving_actions import MovingActions
from curiosity_bt.nodes.common.namespace import in_namespace
from curiosity_bt.nodes.common.velocity import VelocityPublisher
from curiosity_bt.tracing.text import printable

_Value = TypeVar("_Value", str, bool, int, float)
_IDLE_PERIOD_S = 0.25


class _OtherNamespaceError(Exception):
    """The config names a namespace, which a node can be given only as it is made."""


class Program:
    """What a node does. Every callback runs on the one thread, so none may block."""

    leave_within_s = 1.0
    """How long `may_leave` is waited for."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.log = node.get_logger()
        folder = self.parameter("config_dir", "", "A folder of YAML files that overlay the defaults")
        namespace = node.get_namespace().strip("/")  # From the launch, which has the last word.
        self.source = ConfigSource(
            folder=Path(folder).expanduser() if folder else None,
            assignments=(f"robot.namespace='{namespace}'",) if namespace else (),
        )
        self.config = in_namespace(self.source.load())
        if self.config.robot.namespace != namespace:
            raise _OtherNamespaceError(self.config.robot.namespace)
        self.status: int | None = None
        """Set it to end the process with that exit status."""

    def announce(self, name: str) -> Settings:
        """Tells the other nodes, and any client, what this one runs on."""
        is_simulated = self.node.get_parameter("use_sim_time").value
        settings = Settings.of(name, self.config, self.source.folder, use_sim_time=is_simulated)
        publisher = self.node.create_publisher(String, self.config.topics.of_settings(name), latched())
        publisher.publish(String(data=settings.model_dump_json()))
        return settings

    def parameter(self, name: str, default: _Value, description: str, *, fixed: bool = True) -> _Value:
        """Declares a parameter, and reads it. ROS takes `goal:=42` for a number, which is undone here."""
        descriptor = ParameterDescriptor(description=description, read_only=fixed, dynamic_typing=True)
        value: Any = self.node.declare_parameter(name, default, descriptor).value
        kind = type(default)
        if type(value) is kind or (kind in (str, float) and type(value) in (int, float)):
            return kind(value)
        wanted = {str: "text, in quotes", bool: "true or false", int: "a whole number", float: "a number"}
        raise InputError(f"The parameter {name} must be {wanted[kind]} (found {value!r:.60}).")

    def every(self, period_s: float, callback: Callable[[], object]) -> Any:
        """A timer that goes on while /clock is paused."""
        return self.node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def pace(self, timer: Any, period_s: float, *, is_idle: bool) -> None:
        """Slows a timer down while there is nothing to do: waking up is most of an idle node's work."""
        idle_s = max(period_s, min(_IDLE_PERIOD_S, self.config.ros.lease_s / 2))
        set_period(timer, idle_s if is_idle else period_s)

    def begin_to_leave(self) -> None:
        """Stops the rover."""
        raise NotImplementedError

    def may_leave(self) -> bool:
        raise NotImplementedError

    def close(self) -> None:
        """The last call, whether or not `may_leave` came true."""

    def exit_status(self) -> int:
        return self.status or 0


class PassiveProgram(Program):
    """A node that never moves the rover. Like the others, it sends a stop when it is told to end.

    That is the last stop there is when the supervisor and the adapter are killed together.
    """

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        topics = self.config.topics
        self._stops = [
            node.create_client(Trigger, topics.of_adapter("move_stop")),
            *([] if self.config.robot.kind.takes_velocity else [node.create_client(Empty, topics.move_stop)]),
        ]
        self._velocity = (
            VelocityPublisher(node, self.config) if self.config.robot.kind.takes_velocity else None
        )
        self._leases = Inbox.on(node, String, topics.lease, reliable())
        self._actions = MovingActions(node)
        self._replies: list[Any] = []

    def begin_to_leave(self) -> None:
        ready = [stop for stop in self._stops if stop.service_is_ready()]
        self._replies = [stop.call_async(stop.srv_type.Request()) for stop in ready]
        if (lease := self._leases.newest()) is not None:
            self._actions.note(lease.data)
            self._actions.cancel()
        if self._velocity is not None:
            self._velocity.send()

    def may_leave(self) -> bool:
        return self._actions.settle() and all(reply.done() for reply in self._replies)


def set_period(timer: Any, period_s: float) -> None:
    if abs((period_ns := round(1e9 * period_s)) - timer.timer_period_ns) > 1:  # rclpy rounds down.
        timer.timer_period_ns = period_ns
        timer.reset()


def run(name: str, *, interrupted: Callable[[], bool]) -> int:
    """Runs the `PROGRAM` of the folder `name` until it ends or is interrupted. Returns the exit status."""
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = rclpy.create_node(name)
    except Exception as error:  # rclpy's errors for bad arguments share no base.
        print(f"{name}: ROS cannot start: {printable(error)}", file=sys.stderr)
        return 2
    executor = SingleThreadedExecutor()
    try:
        make = importlib.import_module(f"curiosity_bt.nodes.{name}.node").PROGRAM
        try:
            program = make(node)
        except _OtherNamespaceError as other:
            node.destroy_node()
            program = make(node := rclpy.create_node(name, namespace=str(other)))
        executor.add_node(node)
        return _serve(program, executor, interrupted)
    except InputError as error:
        for line in str(error).splitlines():
            node.get_logger().error(printable(line))
        return 2
    except Exception as error:
        node.get_logger().fatal(f"Internal error: {type(error).__name__}: {printable(error)}")
        return 1
    finally:
        executor.shutdown()
        node.destroy_node()
        rclpy.shutdown()


def _serve(program: Program, executor: Any, interrupted: Callable[[], bool]) -> int:
    try:
        while program.status is None and not interrupted():
            _spin_once(program, executor)  # Every node has a timer, so this returns.
    finally:
        try:
            program.begin_to_leave()
            deadline_s = time.monotonic() + program.leave_within_s
            while not program.may_leave() and time.monotonic() < deadline_s:
                _spin_once(program, executor)
        finally:
            program.close()
    return program.exit_status()


def _spin_once(program: Program, executor: Any) -> None:
    try:
        executor.spin_once()
    except rclpy_implementation.RCLError as error:  # Such as a reply to a caller that has gone.
        program.log.warning(f"ROS reported: {printable(error)}", throttle_duration_sec=5.0)
