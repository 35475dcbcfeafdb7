"""The ROS actions that move the base. A goal outlives its caller, so a stop cancels it."""

import contextlib
from typing import Any

from action_msgs.srv import CancelGoal
from rclpy.exceptions import InvalidServiceNameException
from rclpy.node import Node


def actions_in(lease: str) -> list[str]:
    """A lease is an id, followed by those actions."""
    return lease.split()[1:]


class MovingActions:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._clients: dict[str, Any] = {}  # They are kept, since a new one would have to be discovered.
        self._named: set[str] = set()
        self._owed: set[str] = set()  # Those whose server has not been found yet.
        self.replies: dict[str, Any] = {}
        """The future of each one's last cancel."""

    def note(self, lease: str) -> None:
        for action in actions_in(lease):
            with contextlib.suppress(InvalidServiceNameException):
                if action not in self._clients:
                    service = f"{action}/_action/cancel_goal"
                    self._clients[action] = self._node.create_client(CancelGoal, service)
                self._named.add(action)

    def forget(self) -> None:
        """Call it as a drive begins."""
        self._named, self._owed = set(), set()

    def cancel(self) -> None:
        self._owed |= self._named
        self.settle()

    def settle(self) -> bool:
        """Sends the cancels that are owed. Returns whether all have been answered."""
        for action in [each for each in self._owed if self._clients[each].service_is_ready()]:
            self._owed.remove(action)
            if action in self.replies and not self.replies[action].done():
                self._clients[action].remove_pending_request(self.replies[action])
            self.replies[action] = self._clients[action].call_async(CancelGoal.Request())  # Of every goal.
        return not self._owed and all(reply.done() for reply in self.replies.values())
