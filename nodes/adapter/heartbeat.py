"""The adapter's heartbeat, which also shows two adapters that they share their names."""

import json
import math
import time
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.inbox import Inbox, reliable, sensor


def news_in(heartbeat: str) -> dict[str, Any]:
    """Whether the adapter has found the rover, and the lease and reason of the last drive that it ended."""
    try:
        return dict(json.loads(heartbeat))
    except (TypeError, ValueError):
        return {}


class Heartbeat:
    """Only a beat shows another adapter, since the publisher of one that was killed lingers."""

    def __init__(self, node: Node, config: Config) -> None:
        self._node, self._topic, self._lease_s = node, config.topics.heartbeat, config.ros.lease_s
        self._publisher = node.create_publisher(String, self._topic, reliable())
        self._inbox = Inbox.on(node, String, self._topic, sensor(10))
        self._started = time.time_ns()
        self._rival_s = -math.inf
        self._text = (
            f"Another adapter serves {config.topics.adapter}/, so one command could drive two robots. "
            "Give each robot its own robot.namespace, or namespace:=, or stop the other adapter"
        )
        self.is_second = False
        """Whether another adapter was there first."""

    def send(self, **news: object) -> None:
        self._publisher.publish(String(data=json.dumps({**news, "started": self._started})))

    def objection(self, now_s: float) -> str | None:
        for beat in self._inbox.oldest_first() if self._node.count_publishers(self._topic) > 1 else ():
            started = news_in(beat.data).get("started")
            if isinstance(started, int) and started != self._started:
                self._rival_s, self.is_second = now_s, self.is_second or started < self._started
        return self._text if self.is_second or now_s - self._rival_s <= self._lease_s else None
