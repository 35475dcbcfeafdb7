"""A rover on ROS 2, behind the `Rover` protocol."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from rclpy.node import Node

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.robot import ARM
from curiosity_bt.nodes.common.brake import Brake
from curiosity_bt.nodes.common.inbox import Unserved
from curiosity_bt.nodes.common.parts import RobotService
from curiosity_bt.nodes.common.sensors import Sensors
from curiosity_bt.nodes.common.signals import SignalReader
from curiosity_bt.nodes.supervisor.adapter_link import AdapterLink
from curiosity_bt.nodes.supervisor.calls import Caller
from curiosity_bt.nodes.supervisor.capture_link import CaptureLink
from curiosity_bt.nodes.supervisor.navigator import Navigator
from curiosity_bt.rover.camera import CaptureResult
from curiosity_bt.rover.protocol import RosCall
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import (
    DRIVES,
    AnyCommand,
    Command,
    Instant,
    Joints,
    Pose,
    Reply,
    RoverState,
    SignalReading,
    is_optional,
    services_of,
)


class RosRover:
    """Motion goes through the adapter. A stop also goes straight to the rover, in case the adapter is gone.

    Call `before_tick` and `after_tick` around each tick, and spin the node between ticks on the same thread.
    """

    def __init__(self, node: Node, config: Config) -> None:
        if config.ros.lease_s * config.tree.rate_hz < 2:
            raise InputError("ros.lease_s must be at least two ticks long: the tick renews the lease.")
        self.adapter = AdapterLink(node, config)
        self._node = node
        self._topics, self._parts = config.topics, [name for name in config.robot.fitted if name != ARM]
        self._sensors = Sensors(node, config, with_parts=True)
        self._signals = SignalReader(node, config, self._sensors.ages)
        self._signal_wait_s = config.ros.startup_timeout_s / 2
        self._patience_s = config.safety.state_wait_s / 2  # So that the cause is named before "stale" is.
        self._timely_s = time.monotonic()  # When the readings were last on time.
        self._caller = Caller(node)
        self._navigator = Navigator(node, name) if (name := config.robot.base.navigate) else None
        self._now = self._sensors.clock.now()
        self._brake = Brake(node, config)
        self._stop_sent_s: float | None = None  # Of a stop that has had no reply yet.
        self._camera = CaptureLink(node, config.topics)
        self._services = {
            command: RobotService(node, config, command, callback_group=Unserved())
            for command in services_of(config.robot)
        }

    @property
    def pose_source(self) -> str:
        return self._sensors.pose_reader.source

    @property
    def conflict(self) -> Reason | None:
        """Why the readings cannot be used, if that is no passing delay."""
        is_lasting = self._now.wall_s - self._timely_s > self._patience_s
        late = self._sensors.ages.objection(self._now) if is_lasting else None
        return self._sensors.conflict or (Reason("late_readings", late) if late else None)

    @property
    def wrong_frame(self) -> str | None:
        """Why there is no pose in the frame that was asked for. Waiting would not help."""
        return self._sensors.pose_reader.conflict

    @property
    def has_arm(self) -> bool:
        """Whether the arm's joints and services are there."""
        clients = [client for command, client in self._services.items() if is_optional(command)]
        return ARM in self._parts_seen and all(client.is_ready() for client in clients)

    @property
    def _parts_seen(self) -> Collection[str]:
        return self._sensors.joints.parts_rad if self._sensors.joints else ()

    def missing(self) -> list[str]:
        """What a mission still lacks, in words."""
        absent = [
            client.name
            for command, client in self._services.items()
            if not client.is_ready() and not is_optional(command)
        ]
        silent = self._signals.awaited(self._signal_wait_s)  # After that its guard, or a condition, refuses.
        lacking = {
            f"the rover's services ({', '.join(absent)})": bool(absent),
            **dict.fromkeys(self._sensors.missing(), True),
            **{
                f"the joints of the {name} on {self._topics.joint_states}": name not in self._parts_seen
                for name in self._parts
            },
            **{f"the signal {name}": True for name in silent},
            **({what: True} if self._navigator and (what := self._navigator.lacking()) else {}),
            "the adapter node": not self.adapter.alive,
            "the adapter to find the rover": self.adapter.alive and not self.adapter.is_ready(),
            "the capture node": not self._camera.is_ready(),
            "another supervisor to end": self._node.count_publishers(self._topics.lease) > 1,
        }
        return [name for name, is_lacking in lacking.items() if is_lacking]

    def before_tick(self) -> None:
        self._now = now = self._sensors.poll()
        self._signals.poll(now)
        if late := self._sensors.ages.objection(now):
            self._node.get_logger().warning(f"{late}.", throttle_duration_sec=30.0)
        else:
            self._timely_s = now.wall_s
        was_alive = self.adapter.alive
        self.adapter.update(now)
        if was_alive and not self.adapter.alive:  # Nothing guards a drive now, not even one begun by hand.
            self._brake.engage(now)
            self._node.get_logger().warning("The adapter is silent: stopping the rover directly.")

    def after_tick(self, state: RoverState, *, driving: bool) -> None:
        if driving:
            self.adapter.renew_lease()
        self._brake.update(state, self._now)

    def now(self) -> Instant:
        """The instant of the last `before_tick`, so that readings never seem old because this process is."""
        return self._now

    def pose(self) -> Pose | None:
        return self._sensors.pose

    def joints(self) -> Joints | None:
        return self._sensors.joints

    def signals(self) -> Mapping[str, SignalReading]:
        return self._signals.readings

    def call(self, kind: str, name: str, type_: Any, fields: Mapping[str, Any]) -> RosCall:
        if kind == "action":
            self.adapter.name_action(name)
        return self._caller.start(kind, name, type_, fields)

    def navigate(self, x_m: float, y_m: float, yaw_rad: float) -> RosCall:
        assert self._navigator is not None
        self._navigator.send(self._sensors.pose_reader.frames[0], x_m, y_m, yaw_rad)
        return self._navigator

    def close(self) -> None:
        self._caller.close()
        if self._navigator:
            self._navigator.close()

    def send(self, command: AnyCommand) -> None:
        if command is Command.MOVE_STOP:
            self._stop_sent_s = self._stop_sent_s or time.monotonic()
            self._brake.engage(self._now)
            if self._navigator:
                self._navigator.cancel()
        elif command in DRIVES:
            self._brake.release()
        self.adapter.send(command, self.now())

    def take_replies(self) -> Sequence[Reply]:
        """The adapter answers a stop before the rover has, so a stop's reply is that of the direct one."""
        replies = [reply for reply in self.adapter.take_replies() if reply.command is not Command.MOVE_STOP]
        if self._navigator and self._navigator.is_busy:  # Until its goal is over, it may drive on.
            return replies
        if self._stop_sent_s is not None and (landed_s := self._brake.landed_s) >= self._stop_sent_s:
            self._stop_sent_s = None
            replies.append(Reply(Command.MOVE_STOP, sent_s=landed_s))
        return replies

    def request_capture(self) -> None:
        self._camera.request()

    def take_capture(self) -> CaptureResult | None:
        return self._camera.take()
