"""A stop that is kept up, and escalated, until standstill is measured."""

import math
import time
from collections import deque
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Empty

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.inbox import reliable
from curiosity_bt.nodes.common.velocity import VelocityPublisher
from curiosity_bt.rover.vocabulary import Instant, RoverState
from curiosity_bt.safety.clock_rate import ClockRate
from curiosity_bt.safety.pilot import NO_STANDSTILL

_CALLS_KEPT = 40


class Brake:
    """Goes from the rover's stop service to a zero velocity, and from there to zero wheel commands.

    In the demo each of these is passed on to the next by a node that can die. It acts on wall time,
    since a zero too many does no harm. It warns only once the rover has had the time to stop.
    A differential base gets only the zero velocity.
    """

    def __init__(self, node: Node, config: Config) -> None:
        self._config = config
        self._log = node.get_logger()
        self.velocity = VelocityPublisher(node, config)
        self._only_velocity = config.robot.kind.takes_velocity
        if not self._only_velocity:
            self._stop = node.create_client(Empty, config.topics.move_stop)
            self._wheels = node.create_publisher(Float64MultiArray, config.topics.wheel_commands, reliable())
        self._clock = ClockRate(config.safety)
        self._began: Instant | None = None
        self._brief_s = math.inf
        self._sent_s = self._landed_s = -math.inf
        self._calls: deque[tuple[float, Any]] = deque()
        self._owed = False  # A stop found no service, and is sent when one appears.
        self.reply: Any = None
        """The future of the last stop that went out."""
        self._told: set[str] = set()

    @property
    def engaged(self) -> bool:
        return self._began is not None

    @property
    def landed_s(self) -> float:
        """The wall time at which the latest stop was sent that the rover is known to have got."""
        for sent_s, reply in self._calls:
            if reply.done():
                self._landed_s = max(self._landed_s, sent_s)
        return self._landed_s

    @property
    def has_service(self) -> bool:
        """Whether the first means of a stop is there."""
        return self.velocity.is_heard if self._only_velocity else bool(self._stop.service_is_ready())

    @property
    def answered(self) -> bool:
        return self.reply is None or bool(self.reply.done())

    def engage(self, now: Instant, *, briefly: bool = False) -> None:
        """Sends a stop at once. `briefly` ends a velocity that was left on, but yields to a driver."""
        self._brief_s = self._config.ros.escalate_s if briefly and not self.engaged else math.inf
        if self._began is None:
            self._began, self._told = now, set()
        self._call()

    def release(self) -> None:
        """Call it before a drive."""
        self._began, self._owed = None, False

    def update(self, state: RoverState, now: Instant) -> None:
        """Call it with each new state."""
        self._clock.note(now)
        if self._owed and self.has_service:
            self._call()
        if self._began is not None and self._brief_s < math.inf:
            if self._owed:  # Its time counts from when the robot listens.
                self._began = now
            elif now.wall_s - self._began.wall_s > self._brief_s:
                self._began = None
        if self._began is None:
            return
        safety = self._config.safety
        turning = state.speed_mps > safety.still_speed_mps
        if turning or state.silent:
            if now.wall_s - self._sent_s >= safety.stop_repeat_s:
                self._call()
        elif not state.may_be_moving:
            self._began = None
            return
        elif self.landed_s >= self._sent_s:
            return  # Nothing is repeated now: a stop that lingers could land on top of the next drive.
        is_loud = turning and not state.paused
        self._escalate(now.wall_s - self._began.wall_s, self._clock.elapsed_s(self._began, now) * is_loud)

    def _call(self) -> None:
        self._sent_s, self._owed = time.monotonic(), not self.has_service
        if self._owed or self._only_velocity:
            self._send_zero()
            return
        self.reply = self._stop.call_async(Empty.Request())
        self._calls.append((self._sent_s, self.reply))
        if len(self._calls) > _CALLS_KEPT and not (oldest := self._calls.popleft()[1]).done():
            self._stop.remove_pending_request(oldest)

    def _send_zero(self) -> None:
        self.velocity.send()
        if self.velocity.is_heard:
            self._landed_s = time.monotonic()

    def _escalate(self, waited_s: float, rolled_s: float) -> None:
        """`rolled_s` is how long the wheels have been seen to ignore the stop, on the slower clock."""
        topics, step_s = self._config.topics, self._config.ros.escalate_s
        if waited_s >= step_s or self._owed:
            self._send_zero()
        if waited_s >= 2 * step_s and not self._only_velocity:
            self._wheels.publish(Float64MultiArray(data=[0.0] * len(topics.wheel_joints)))
            if self._wheels.get_subscription_count():
                self._landed_s = time.monotonic()
        warnings = (
            (step_s, f"{topics.move_stop} has not stopped the rover: sending zero on {topics.cmd_vel}."),
            (2 * step_s, f"The wheels still turn: sending zeros on {topics.wheel_commands}."),
            (self._config.safety.stop_deadline_s, NO_STANDSTILL),
        )
        for after_s, text in warnings[-1:] if self._only_velocity else warnings:
            if rolled_s >= after_s and text not in self._told:
                self._told.add(text)
                self._log.warning(str(text))
