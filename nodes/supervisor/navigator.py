"""The client of `robot.base.navigate`, an action with the shape of Nav2's NavigateToPose."""

import math
import time
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient, get_action_names_and_types
from rclpy.node import Node

from curiosity_bt.nodes.common.signals import interface_named
from curiosity_bt.rover.navigation import error_text, navigation_failed
from curiosity_bt.rover.reason import Reason

_DISCOVERY_S = 0.5  # A server may be slower to find a new client, and its reply is then lost.
_CANCEL_REPEAT_S = 0.5


class Navigator:
    """Follows one goal at a time. Its type is the one that the server offers."""

    def __init__(self, node: Node, name: str) -> None:
        self._node, self._name = node, "/" + name.removeprefix("/")
        self._client: Any = None
        self._type: Any = None
        self._ready_s = math.inf
        self._sent: Any = None
        self._result: Any = None
        self._cancel_due_s = math.inf

    def lacking(self) -> str | None:
        """What a mission must wait for, in words."""
        offered = () if self._client else dict(get_action_names_and_types(self._node)).get(self._name, ())
        for kind in offered[:1]:
            try:
                self._type = interface_named(kind)
            except LookupError:
                return f"the type of {self._name}: install {kind.partition('/')[0]} here"
            if self._type.Goal.get_fields_and_field_types().get("pose") != "geometry_msgs/PoseStamped":
                return f"a NavigateToPose action on {self._name}, which is a {kind}"
            self._client = ActionClient(self._node, self._type, self._name)
            self._ready_s = time.monotonic() + _DISCOVERY_S
        is_ready = time.monotonic() > self._ready_s and self._client.server_is_ready()
        return None if is_ready else f"the action {self._name}"

    def send(self, frame: str, x_m: float, y_m: float, yaw_rad: float) -> None:
        goal = self._type.Goal()
        goal.pose.header.frame_id, pose = frame, goal.pose.pose
        pose.position.x, pose.position.y = float(x_m), float(y_m)
        pose.orientation.z, pose.orientation.w = math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)
        self._sent, self._result, self._cancel_due_s = self._client.send_goal_async(goal), None, math.inf

    @property
    def is_busy(self) -> bool:
        """Whether a goal still lacks its final status."""
        return self._sent is not None and self.poll() is None

    def poll(self) -> tuple[Any, Reason | None] | None:
        """Also sends a cancel that is owed, since a goal may be accepted only after its stop."""
        handle = self._sent.result() if self._sent.done() else None
        if handle is not None and not handle.accepted:
            return None, navigation_failed(f"{self._name} rejected the goal. Is it active?")
        if handle is not None and self._result is None:
            self._result = handle.get_result_async()
        if self._result is not None and self._result.done():
            return self._outcome(self._result.result())
        if not self._client.server_is_ready():
            return None, navigation_failed(f"the server of {self._name} has gone")
        if handle is not None and time.monotonic() >= self._cancel_due_s:
            self._cancel_due_s = time.monotonic() + _CANCEL_REPEAT_S
            handle.cancel_goal_async()
        return None

    def cancel(self) -> None:
        if self._sent is not None and self._cancel_due_s == math.inf:
            self._cancel_due_s = 0.0
            self.poll()

    def close(self) -> None:
        if self._client is not None:
            self._client.destroy()

    @staticmethod
    def _outcome(ending: Any) -> tuple[Any, Reason | None]:
        """Humble's result is empty."""
        result = ending.result
        if ending.status == GoalStatus.STATUS_SUCCEEDED:
            return result, None
        if ending.status == GoalStatus.STATUS_CANCELED:
            return result, navigation_failed("its goal was cancelled")
        why = error_text(getattr(result, "error_code", 0), getattr(result, "error_msg", ""))
        return result, navigation_failed(why)
