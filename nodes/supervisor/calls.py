"""A user's calls to ROS services and actions, which never block a tick."""

import contextlib
import time
from collections.abc import Mapping
from typing import Any

from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.node import Node

from curiosity_bt.nodes.common.signals import interface_named
from curiosity_bt.rover.protocol import RosCall
from curiosity_bt.rover.reason import Reason

_DISCOVERY_S = 0.5  # A server may be slower to find a new client, and its reply is then lost.
Answer = tuple[Any, Reason | None]


class Caller:
    """Keeps one client for each name, since a new one would have to be discovered again."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._clients: dict[tuple[str, str, Any], Any] = {}
        self._made_s: dict[tuple[str, str, Any], float] = {}

    def start(self, kind: str, name: str, type_: Any, fields: Mapping[str, Any]) -> RosCall:
        type_ = interface_named(type_) if isinstance(type_, str) else type_
        request = _filled(type_.Request() if kind == "service" else type_.Goal(), fields)
        if (key := (kind, name, type_)) not in self._clients:
            self._clients[key] = (
                self._node.create_client(type_, name)
                if kind == "service"
                else ActionClient(self._node, type_, name)
            )
        not_before_s = self._made_s.setdefault(key, time.monotonic()) + _DISCOVERY_S
        return (_ServiceCall if kind == "service" else _ActionCall)(
            self._clients[key], request, name, not_before_s
        )

    def close(self) -> None:
        for (kind, _, _), client in self._clients.items():
            if kind == "action":
                client.destroy()


def _filled(message: Any, fields: Mapping[str, Any]) -> Any:
    for name, value in fields.items():
        present = getattr(message, name)
        if isinstance(value, Mapping):
            _filled(present, value)
        else:
            setattr(message, name, float(value) if isinstance(present, float) else value)
    return message


class _ServiceCall:
    """It is sent once the server is there."""

    def __init__(self, client: Any, request: Any, name: str, not_before_s: float) -> None:
        self._client, self._request, self._name, self._not_before_s = client, request, name, not_before_s
        self._sent: Any = None

    def poll(self) -> Answer | None:
        if self._sent is None and time.monotonic() > self._not_before_s and self._client.service_is_ready():
            self._sent = self._client.call_async(self._request)
        return (self._sent.result(), None) if self._sent is not None and self._sent.done() else None

    def cancel(self) -> None:
        """A service cannot be called back. Its answer is dropped."""
        if self._sent is not None:
            with contextlib.suppress(KeyError):
                self._client.remove_pending_request(self._sent)


class _ActionCall(_ServiceCall):
    _result: Any = None

    def poll(self) -> Answer | None:
        if self._sent is None and time.monotonic() > self._not_before_s and self._client.server_is_ready():
            self._sent = self._client.send_goal_async(self._request)
        if self._sent is None or not self._sent.done():
            return None
        if not self._sent.result().accepted:
            return None, Reason("call_failed", f"{self._name} rejected the goal")
        if self._result is None:
            self._result = self._sent.result().get_result_async()
        if not self._result.done():
            return None
        has_worked = self._result.result().status == GoalStatus.STATUS_SUCCEEDED
        return self._result.result().result, None if has_worked else Reason(
            "call_failed", f"{self._name} did not succeed"
        )

    def cancel(self) -> None:
        """A goal that is not yet accepted is cancelled as soon as it is."""
        if self._sent is not None:
            self._sent.add_done_callback(
                lambda sent: sent.result().accepted and sent.result().cancel_goal_async()
            )
