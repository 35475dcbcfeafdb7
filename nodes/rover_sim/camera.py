"""The camera of rover_sim."""

import array
import threading
import time
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from sensor_msgs.msg import Image as RawImage
from std_msgs.msg import Header

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.inbox import reliable
from curiosity_bt.sim.camera import SIZE_PX, render
from curiosity_bt.sim.exposure import Image, darken, plain_jpeg
from curiosity_bt.sim.light import score_at

_PERIOD_S = 0.1
_DECK = (70, 74, 80)  # All that a stowed camera sees.

View = tuple[float, float, float] | None
"""X, Y and bearing, or None while the mast is down."""


@dataclass(frozen=True)
class Exposure:
    stamp: Any
    view: View
    corrupt: bool = False


class SimCamera:
    """A frame takes 0.1 s to render, so that is done on a thread, and only when the view has changed."""

    def __init__(self, node: Node, config: Config, *, seed: int) -> None:
        self._seed, self._config, topics = seed, config, config.topics
        self._compressed = node.create_publisher(CompressedImage, topics.image_compressed, reliable())
        self._raw = node.create_publisher(RawImage, topics.image_raw, reliable())
        self._next: Exposure | None = None
        self._shown: tuple[View, Any, bytes] | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def offer(self, exposure: Exposure) -> None:
        """The next frame shows the latest offer, and bears its stamp."""
        self._next = exposure

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        spent_s = 0.0
        while not self._closing.wait(max(_PERIOD_S - spent_s, min(spent_s, _PERIOD_S))):
            began_s = time.monotonic()
            exposure, self._next = self._next, None
            if exposure is not None:
                self._publish(exposure)
            spent_s = time.monotonic() - began_s

    def _publish(self, exposure: Exposure) -> None:
        if self._shown is None or self._shown[0] != exposure.view:
            frame: Image = np.full((SIZE_PX, SIZE_PX, 3), _DECK, np.uint8)
            if view := exposure.view:
                frame = render(seed=self._seed, x_m=view[0], y_m=view[1], bearing_rad=view[2])
                if self._config.quality.scorer != "position":  # Otherwise the capture node darkens it.
                    frame = darken(
                        frame,
                        score_at(self._config.light_model, x_m=view[0], y_m=view[1], bearing_rad=view[2]),
                    )
            self._shown = (exposure.view, frame, plain_jpeg(frame))
        _, frame, jpeg = self._shown
        header = Header(stamp=exposure.stamp, frame_id="camera_link")
        kept = slice(100 if exposure.corrupt else None)
        self._compressed.publish(
            CompressedImage(header=header, format="jpeg", data=array.array("B", jpeg[kept]))
        )
        if self._raw.get_subscription_count():
            pixels = array.array("B", cv2.cvtColor(frame, cv2.COLOR_BGR2RGB).tobytes()[kept])
            size = {"height": SIZE_PX, "width": SIZE_PX, "step": 3 * SIZE_PX}
            self._raw.publish(RawImage(header=header, encoding="rgb8", data=pixels, **size))
