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

# Channels, bytes for each, and the way to BGR. OpenCV names a Bayer pattern by its second row.
_PLAIN = {
    "rgb": (3, cv2.COLOR_RGB2BGR),
    "bgr": (3, None),
    "rgba": (4, cv2.COLOR_RGBA2BGR),
    "bgra": (4, cv2.COLOR_BGRA2BGR),
    "mono": (1, cv2.COLOR_GRAY2BGR),
    "bayer_rggb": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg": (1, cv2.COLOR_BayerGB2BGR),
}
_ENCODINGS = {
    **{f"{name}{8 * size}": (count, size, way) for name, (count, way) in _PLAIN.items() for size in (1, 2)},
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, 1, cv2.COLOR_YUV2BGR_YUY2)),
    **dict.fromkeys(("yuv422", "uyvy"), (2, 1, cv2.COLOR_YUV2BGR_UYVY)),
    "nv12": (1, 1, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1, 1, cv2.COLOR_YUV2BGR_NV21),
    "8UC1": (1, 1, cv2.COLOR_GRAY2BGR),
    "8UC3": (3, 1, None),
    "8UC4": (4, 1, cv2.COLOR_BGRA2BGR),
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
    channels, size, conversion = _ENCODINGS[frame.encoding]
    height = frame.height * 3 // 2 if frame.encoding.startswith("nv") else frame.height  # Colour comes below.
    row_bytes = frame.width * channels * size
    if not (0 < row_bytes <= frame.step and 0 < height * frame.step == len(data)):
        raise ValueError(CORRUPT)
    high_byte = 0 if frame.is_bigendian else size - 1
    rows = data.reshape(height, frame.step)[:, high_byte:row_bytes:size]
    pixels = np.ascontiguousarray(rows).reshape(height, frame.width, channels)
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error:  # Such as an odd width, where two pixels share a colour.
        raise ValueError(CORRUPT) from None
