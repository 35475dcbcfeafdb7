"""The supervisor's end of the capture node."""

from collections import deque
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage

from curiosity_bt.config.schema.topics import Topics
from curiosity_bt.nodes.common.inbox import Inbox, reliable
from curiosity_bt.rover.camera import CLOCK_IS_PAUSED, CaptureResult
from curiosity_bt.rover.reason import Reason
from curiosity_bt.srv import CaptureAndScore

NO_CAPTURE_NODE = Reason("no_capture_node", "The capture node does not answer")
_PICTURES_KEPT = 4


class CaptureLink:
    """A result is the service's reply together with the picture that bears the same stamp."""

    def __init__(self, node: Node, topics: Topics) -> None:
        self._client = node.create_client(CaptureAndScore, topics.capture_and_score)
        self._inbox = Inbox.on(node, CompressedImage, topics.capture_image, reliable(_PICTURES_KEPT))
        self._pictures: deque[Any] = deque(maxlen=_PICTURES_KEPT)
        self._asked = False
        self._reply: Any = None

    def is_ready(self) -> bool:
        return bool(self._client.service_is_ready())

    def request(self) -> None:
        if self._reply is not None:
            self._client.remove_pending_request(self._reply)
        self._asked = True
        self._reply = self._client.call_async(CaptureAndScore.Request()) if self.is_ready() else None

    def take(self) -> CaptureResult | None:
        result = self._result() if self._asked else None
        self._asked = self._asked and result is None
        return result

    def _result(self) -> CaptureResult | None:
        if self._reply is None:
            return CaptureResult(ok=False, error_reason=NO_CAPTURE_NODE)
        if not self._reply.done():
            return None
        answer = self._reply.result()
        if answer.error_code == CLOCK_IS_PAUSED.code:  # The tree waits a pause out.
            self.request()
            return None
        if not answer.ok:
            return CaptureResult(ok=False, error_reason=Reason(answer.error_code, answer.error_reason))
        self._pictures.extend(self._inbox.oldest_first())
        picture = next((each for each in reversed(self._pictures) if each.header.stamp == answer.stamp), None)
        if picture is None:
            return None
        return CaptureResult(
            ok=True,
            score=answer.score,
            is_good=answer.is_good,
            image_topic=answer.image_topic,
            jpeg=picture.data.tobytes,
        )
