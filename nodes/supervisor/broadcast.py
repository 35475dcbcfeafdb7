"""A mission's Trace as it happens: on a topic, and as a story in the log."""

from rclpy.node import Node
from std_msgs.msg import String

from curiosity_bt.nodes.common.inbox import latched
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.grouping import LineMerger
from curiosity_bt.tracing.story import tell
from curiosity_bt.tracing.writer import to_json

TRACE_DEPTH = 256


def sendable(text: str) -> str:
    """Text as a message can hold it. A model's JSON can spell out a NUL, or half a surrogate pair."""
    return text.encode("utf-8", "replace").decode().replace("\0", " ")


class Broadcast:
    def __init__(self, node: Node, topic: str) -> None:
        self._log = node.get_logger()
        self._events = node.create_publisher(String, topic, latched(TRACE_DEPTH))
        self._merger = LineMerger()

    def __call__(self, event: Event) -> None:
        self._events.publish(String(data=sendable(to_json(event))))
        for line in self._merger.add(event):
            for told in tell(line):
                text = f"{told.label:<11} {told.text}"
                if told.tone in ("warn", "bad"):
                    self._log.warning(text)
                else:
                    self._log.info(text)
