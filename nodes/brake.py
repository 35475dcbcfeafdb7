"""A stop that is kept up, and escalated, until standstill is measured."""

from typing import Any

from geometry_msgs.msg import Twist
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Empty

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.inbox import reliable
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.trees.supervisor import NO_STANDSTILL


class Brake:
    """Goes from the rover's stop service to a zero velocity, and from there to zero wheel commands.

    In the demo each of these is passed on to the next by a node that can die. Times are in wall time.
    """

    def __init__(self, node: Node, config: Config) -> None:
        self._config = config
        self._log = node.get_logger()
        self._stop = node.create_client(Empty, config.topics.move_stop)
        self._velocity = node.create_publisher(Twist, config.topics.cmd_vel, reliable())
        self._wheels = node.create_publisher(Float64MultiArray, config.topics.wheel_commands, reliable())
        self._began_s: float | None = None
        self._sent_s = 0.0
        self._owed = False  # A stop found no service, and is sent when one appears.
        self.reply: Any = None
        """The future of the last stop that went out."""
        self._told: set[str] = set()

    @property
    def engaged(self) -> bool:
        return self._began_s is not None

    @property
    def has_service(self) -> bool:
        return bool(self._stop.service_is_ready())

    @property
    def answered(self) -> bool:
        return self.reply is None or bool(self.reply.done())

    def engage(self, now_s: float) -> None:
        """Sends a stop at once."""
        if self._began_s is None:
            self._began_s, self._told = now_s, set()
        self._call(now_s)

    def release(self) -> None:
        """Call it before a drive."""
        self._began_s, self._owed = None, False

    def update(self, state: RoverState, now_s: float) -> None:
        """Call it with each new state."""
        if self._owed and self.has_service:
            self._call(now_s)
        if self._began_s is None:
            return
        safety = self._config.safety
        turning = state.speed_mps > safety.still_speed_mps
        if not (turning or state.silent):
            # Nothing is repeated here: a stop that lingers could land on top of the next drive.
            if not state.may_be_moving:
                self._began_s = None
            return
        if now_s - self._sent_s >= safety.stop_repeat_s:
            self._call(now_s)
        self._escalate(now_s - self._began_s, aloud=turning and not state.paused)

    def _call(self, now_s: float) -> None:
        self._sent_s, self._owed = now_s, not self.has_service
        if self._owed:
            self._velocity.publish(Twist())
            return
        if not self.answered:
            self._stop.remove_pending_request(self.reply)
        self.reply = self._stop.call_async(Empty.Request())

    def _escalate(self, waited_s: float, *, aloud: bool) -> None:
        topics, step_s = self._config.topics, self._config.ros.escalate_s
        news = []
        if waited_s >= step_s or self._owed:
            self._velocity.publish(Twist())
            news.append(f"{topics.move_stop} has not stopped the rover: sending zero on {topics.cmd_vel}.")
        if waited_s >= 2 * step_s:
            self._wheels.publish(Float64MultiArray(data=[0.0] * len(topics.wheel_joints)))
            news.append(f"The wheels still turn: sending zeros on {topics.wheel_commands}.")
        if waited_s >= self._config.safety.stop_deadline_s:
            news.append(NO_STANDSTILL)
        for text in news:
            if aloud and text not in self._told:
                self._told.add(text)
                self._log.warning(text)
