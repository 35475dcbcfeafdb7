"""What a capture gives, on any rover."""

from collections.abc import Callable
from dataclasses import dataclass

from curiosity_bt.rover.reason import Reason

NO_FRAME = Reason("no_frame", "No frame came from the camera")
NO_POSE = Reason("no_pose", "No pose to score the frame with")
CORRUPT = Reason("corrupt_frame", "The camera's frame is corrupt")
CLOCK_IS_PAUSED = Reason("clock_paused", "The rover's clock is paused")
LABEL_SHARE = 0.08
"""The score is burnt into a strip at the top of a picture. This is its height, as a share of the width."""
LABEL_MARK = b"curiosity_bt label"
"""A comment in the JPEG of a picture that has such a strip."""


@dataclass(frozen=True, kw_only=True)
class CaptureResult:
    ok: bool
    score: float = 0.0
    is_good: bool = False
    error_reason: Reason | None = None
    image_topic: str = ""
    jpeg: Callable[[], bytes] | None = None
    """Makes the picture. It is called between ticks, and only for pictures that are kept."""


class Once:
    """Makes a picture once, however often it is asked for. Unlike `functools.cache`, it can be pickled."""

    def __init__(self, make: Callable[[], bytes]) -> None:
        self._make, self._jpeg = make, b""

    def __call__(self) -> bytes:
        self._jpeg = self._jpeg or self._make()
        return self._jpeg
