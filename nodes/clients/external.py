"""An external planner's end of the supervisor."""

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String

from curiosity_bt.agent.external import ExternalPlanner, ExternalWord
from curiosity_bt.config.schema.topics import Topics
from curiosity_bt.nodes.common.inbox import Inbox, reliable


class DecisionSender:
    def __init__(self, node: Node, topics: Topics) -> None:
        self._words = node.create_publisher(String, topics.decision, reliable())
        self._inbox = Inbox.on(node, CompressedImage, topics.trace_pictures, reliable(4))
        self._word = ExternalWord(goal_id="")
        self.pictures: dict[str, bytes] = {}
        """The mission's latest picture, by its name in the Trace."""

    def send(self, planner: ExternalPlanner, goal_id: str) -> None:
        """Sends the next decision if there is one, and else the last again. Call it often."""
        if goal_id != self._word.goal_id:
            self._word, self.pictures = ExternalWord(goal_id=goal_id), {}
        if not planner.decisions.empty():
            decision = planner.decisions.get()
            self._word = ExternalWord(
                goal_id=goal_id,
                number=self._word.number + 1,
                subtree=decision.subtree,
                params=dict(decision.params),
                plan=decision.plan,
                hypothesis=decision.hypothesis,
            )
        self._words.publish(String(data=self._word.model_dump_json()))

    def has(self, name: str) -> bool:
        if (picture := self._inbox.newest()) is not None:
            self.pictures = {picture.header.frame_id: picture.data.tobytes()}
        return name in self.pictures
