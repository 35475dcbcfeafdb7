"""The TF tree, where tf2_ros is installed."""

import importlib.util
from typing import Any

from rclpy.node import Node
from rclpy.time import Time

from curiosity_bt.nodes.common.clock import RoverClock
from curiosity_bt.nodes.common.inbox import Inbox, latched, sensor

HAS_TF = importlib.util.find_spec("tf2_ros") is not None
if HAS_TF:
    import tf2_ros
    from tf2_msgs.msg import TFMessage


class Transforms:
    """A robot in a namespace may have a tree of its own on NAMESPACE/tf, as under Nav2, or share /tf."""

    def __init__(self, node: Node, namespace: str, clock: RoverClock) -> None:
        self._node, self._clock, self._rewinds = node, clock, clock.rewinds
        self._buffer = tf2_ros.Buffer()
        self._trees = {
            topic: (
                Inbox.on(node, TFMessage, topic, sensor(30)),
                Inbox.on(node, TFMessage, f"{topic}_static", latched(100)),
            )
            for topic in ("/tf", *([f"/{namespace}/tf"] if namespace else []))
        }
        self._topic, self._own = "/tf", list(self._trees)[-1]

    def listen(self, *, only: str = "") -> None:
        """Takes in what has come. With `only`, a moving transform is decoded only if it names that frame."""
        if self._topic != self._own and self._node.count_publishers(self._own):
            self._topic, self._buffer = self._own, tf2_ros.Buffer()
        moving, fixed = self._trees[self._topic]
        if self._rewinds != self._clock.rewinds:  # tf2 would drop all that is older than what it holds.
            self._rewinds = self._clock.rewinds
            moving.take_raw()
            self._buffer.clear()
        for link in (link for message in fixed.oldest_first() for link in message.transforms):
            self._buffer.set_transform_static(link, self._topic)
        for raw in moving.take_raw():
            for link in moving.decode(raw.data).transforms if only.encode() in raw.data else ():
                self._buffer.set_transform(link, self._topic)

    def between(self, parent: str, child: str, stamp: Any = None) -> Any:
        """The transform at a stamp, by default the latest, or None."""
        try:
            return self._buffer.lookup_transform_core(
                parent, child, Time.from_msg(stamp) if stamp else Time()
            )
        except tf2_ros.TransformException:
            return None
