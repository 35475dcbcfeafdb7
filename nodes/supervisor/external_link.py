"""The supervisor's end of a planner in another program."""

import array
import contextlib
import time
from collections.abc import Callable

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header, String

from curiosity_bt.agent.external import ExternalPlanner, ExternalWord
from curiosity_bt.agent.planner import Decision
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.mission import Mission
from curiosity_bt.nodes.common.inbox import Inbox, reliable
from curiosity_bt.rover.reason import Reason

PLANNER_IS_GONE = Reason("aborted", "The external planner fell silent")
_SILENT_LEASES = 4  # It is no real-time program, so it gets longer than the supervisor does.


class ExternalLink:
    """Passes its decisions in, and the pictures that the mission keeps out."""

    def __init__(self, node: Node, config: Config, *, scrub: Callable[[str], str]) -> None:
        self._words = Inbox.on(node, String, config.topics.decision, reliable(20))
        self._pictures = node.create_publisher(CompressedImage, config.topics.trace_pictures, reliable(4))
        self._patience_s, self._scrub = _SILENT_LEASES * config.ros.lease_s, scrub
        self._mission: Mission | None = None
        self._heard_s, self._number = 0.0, 0
        self._shown: str | None = None

    def listen(self, mission: Mission) -> bool:
        """Call it before each tick of a mission. Returns False once its external planner is gone."""
        planner = mission.spec.planner
        if not isinstance(planner, ExternalPlanner):
            return True
        if mission is not self._mission:
            self._mission, self._heard_s, self._number, self._shown = mission, time.monotonic(), 0, None
        for message in self._words.oldest_first():
            with contextlib.suppress(ValueError):
                word = ExternalWord.model_validate_json(self._scrub(message.data))
                if word.goal_id == mission.spec.details.get("goal_id"):
                    self._take(word, planner)
        return time.monotonic() - self._heard_s <= self._patience_s

    def show_picture(self, mission: Mission) -> None:
        """Call it after each tick. The picture's name in the Trace goes in its `frame_id`."""
        latest = (
            mission.context.captures[-1] if mission is self._mission and mission.context.captures else None
        )
        if latest and latest.jpeg and latest.image != self._shown:
            self._shown, data = latest.image, array.array("B", latest.jpeg())
            self._pictures.publish(
                CompressedImage(header=Header(frame_id=latest.image), format="jpeg", data=data)
            )

    def _take(self, word: ExternalWord, planner: ExternalPlanner) -> None:
        self._heard_s = time.monotonic()
        if word.number > self._number:
            self._number = word.number
            planner.decisions.put(
                Decision(subtree=word.subtree, params=word.params, plan=word.plan, hypothesis=word.hypothesis)
            )
