"""Pause, resume and hints over ROS."""

import functools
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from curiosity_bt.config.schema.topics import Topics
from curiosity_bt.missions.operator.steering import Steer, is_stop
from curiosity_bt.missions.runner import MissionRunner
from curiosity_bt.nodes.common.inbox import reliable

_DONE = {"pause": "Sent a stop, and paused the mission.", "resume": "The mission goes on."}


class SteeringServer:
    def __init__(
        self, node: Node, topics: Topics, runner: MissionRunner, *, abort: Callable[[], object]
    ) -> None:
        self._log, self._runner, self._abort = node.get_logger(), runner, abort
        node.create_service(Trigger, topics.pause, functools.partial(self._serve, Steer("pause")))
        node.create_service(Trigger, topics.resume, functools.partial(self._serve, Steer("resume")))
        node.create_subscription(String, topics.hint, self._hear, reliable(10))

    def _serve(self, steer: Steer, _request: Any, response: Any) -> Any:
        why_not = self._runner.steer(steer)
        response.success, response.message = why_not is None, why_not or _DONE[steer.kind]
        return response

    def _hear(self, message: Any) -> None:
        if is_stop(message.data):
            self._abort()
        elif why_not := self._runner.steer(Steer("hint", message.data)):
            self._log.warning(f"A hint was dropped. {why_not}")
