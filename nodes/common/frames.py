"""The camera's frames, compressed or raw."""

from typing import Any

import cv2
import numpy as np
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as RawImage

from curiosity_bt.config.schema.topics import Topics
from curiosity_bt.nodes.common.inbox import Inbox, reliable, sensor
from curiosity_bt.rover.camera import CORRUPT
from curiosity_bt.sim.exposure import Image

# Bytes for each pixel, and the way to BGR.
_ENCODINGS = {
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgr8": (3, None),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
}


class _Feed:
    """A subscription that is reliable if its publishers are: a large frame seldom arrives whole otherwise."""

    def __init__(self, node: Node, kind: Any, topic: str) -> None:
        self._node, self._kind, self._topic = node, kind, topic
        self._reliable: bool | None = None
        self.inbox: Inbox | None = None

    def tune(self, *, wanted: bool) -> None:
        offers = [
            each.qos_profile.reliability for each in self._node.get_publishers_info_by_topic(self._topic)
        ]
        is_reliable = bool(offers) and all(each == ReliabilityPolicy.RELIABLE for each in offers)
        if self.inbox is not None and (not wanted or is_reliable != self._reliable):
            self._node.destroy_subscription(self.inbox.subscription)
            self.inbox = None
        if wanted and self.inbox is None:
            self._reliable = is_reliable
            self.inbox = Inbox.on(
                self._node, self._kind, self._topic, reliable() if is_reliable else sensor()
            )


class Camera:
    """Frames wait undecoded. The raw ones, 19 MB a second, are ordered only while no compressed ones come."""

    def __init__(self, node: Node, topics: Topics) -> None:
        self._compressed = _Feed(node, CompressedImage, topics.image_compressed)
        self._raw = _Feed(node, RawImage, topics.image_raw)
        self._has_compressed = False
        self.tune()

    def tune(self) -> None:
        """Call it about once a second."""
        inbox = self._compressed.inbox
        has_compressed = self._has_compressed or bool(inbox and inbox.take_raw())
        self._has_compressed = False
        self._compressed.tune(wanted=True)
        self._raw.tune(wanted=not has_compressed)

    def newest(self) -> Any:
        """The last frame that has come since the last call, or None."""
        compressed, raw = self._compressed.inbox, self._raw.inbox
        if compressed and (frame := compressed.newest()) is not None:
            self._has_compressed = True
            return frame
        return raw.newest() if raw else None


def decode(frame: Any) -> Image:
    """Raises `ValueError` with the reason."""
    data = np.frombuffer(frame.data, np.uint8)
    return _unpacked(frame, data) if isinstance(frame, RawImage) else _decompressed(data)


def is_jpeg(frame: Any) -> bool:
    return isinstance(frame, CompressedImage) and bool(frame.data[:2].tobytes() == b"\xff\xd8")


def _decompressed(data: Image) -> Image:
    # Some versions of OpenCV fill in a JPEG that was cut short, and call it whole.
    is_cut = data[:2].tobytes() == b"\xff\xd8" and data.tobytes().rfind(b"\xff\xd9") < 0
    try:
        picture = None if is_cut else cv2.imdecode(data, cv2.IMREAD_COLOR)
    except cv2.error:
        picture = None
    if picture is None:
        raise ValueError(CORRUPT)
    return picture


def _unpacked(frame: Any, data: Image) -> Image:
    if frame.encoding not in _ENCODINGS:
        raise ValueError(
            f"The camera's encoding is '{frame.encoding:.20}', not one of {', '.join(_ENCODINGS)}"
        )
    depth, conversion = _ENCODINGS[frame.encoding]
    if not (0 < frame.width * depth <= frame.step and 0 < frame.height * frame.step == len(data)):
        raise ValueError(CORRUPT)
    rows = data.reshape(frame.height, frame.step)[:, : frame.width * depth]
    pixels = np.ascontiguousarray(rows).reshape(frame.height, frame.width, depth)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
