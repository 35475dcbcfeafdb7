"""Subscriptions that are read when they are needed.

rclpy spends more on waking its executor than on a message. Gazebo sends /clock at up to 1 kHz and the joints
at 100 Hz, which would keep a core busy in each node. So such topics wait in the middleware's queue instead.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message


class Unserved(ReentrantCallbackGroup):  # type: ignore[misc]
    """The executor leaves the members of this group alone."""

    def can_execute(self, entity: Any) -> bool:
        return False


def sensor(depth: int = 1) -> QoSProfile:
    """Matches any publisher."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def reliable(depth: int = 1) -> QoSProfile:
    return QoSProfile(depth=depth)


def latched(depth: int = 1) -> QoSProfile:
    """A subscriber that comes late gets the last messages, if it asks for them in the same way."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class RawMessage(NamedTuple):
    """A message that is not yet decoded."""

    data: bytes
    number: int | None
    """Its place among its publisher's messages, where the middleware tells that."""


class Inbox:
    def __init__(self, subscription: Any) -> None:
        """Takes a subscription away from the executor."""
        # Its event handlers too: Fast DDS wakes whoever waits on them for as long as a message is unread.
        for entity in (subscription, *subscription.event_handlers):
            entity.callback_group = Unserved()
        self.subscription = subscription

    @classmethod
    def on(cls, node: Node, kind: Any, topic: str, qos: QoSProfile) -> "Inbox":
        return cls(node.create_subscription(kind, topic, lambda _: None, qos))

    def take_raw(self) -> list[RawMessage]:
        """Empties the queue, oldest first, and decodes nothing."""
        waiting: list[RawMessage] = []
        handle, depth = self.subscription.handle, self.subscription.qos_profile.depth
        with handle:
            while len(waiting) < depth and (taken := handle.take_message(self.subscription.msg_type, True)):
                waiting.append(RawMessage(taken[0], taken[1].get("publication_sequence_number")))
        return waiting

    def decode(self, data: bytes) -> Any:
        return deserialize_message(data, self.subscription.msg_type)

    def newest_first(self) -> Iterator[Any]:
        """Empties the queue. A message is decoded only when it is asked for."""
        return (self.decode(each.data) for each in self.take_raw()[::-1])

    def oldest_first(self) -> Iterator[Any]:
        return (self.decode(each.data) for each in self.take_raw())

    def newest(self) -> Any:
        """Empties the queue, and returns its last message, or None."""
        return next(self.newest_first(), None)

    def deliver(self) -> None:
        """Hands what waits to the subscription's own callback."""
        for message in self.oldest_first():
            self.subscription.callback(message)
