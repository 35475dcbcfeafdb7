"""A capture as a model is shown it: small, and without any score that is burnt into it."""

import io
import math

from PIL import Image

from curiosity_bt.rover.camera import LABEL_MARK, LABEL_SHARE

MOST_BYTES = 29_000
"""As Base64 in a request, that is under 40 kB."""
_LONGEST_SIDE_PX = 512
_DECODED_PX = (400, 240)


def for_a_model(jpeg: bytes) -> bytes:
    """Raises `OSError` if it is no picture."""
    file = Image.open(io.BytesIO(jpeg))
    file.draft("RGB", _DECODED_PX)  # A JPEG is decoded much faster at a half or a quarter of its size.
    picture = file.convert("RGB")
    if LABEL_MARK in jpeg:
        top_px = min(math.ceil(picture.width * LABEL_SHARE), picture.height - 1)
        picture = picture.crop((0, top_px, picture.width, picture.height))
    side_px = _LONGEST_SIDE_PX
    while True:
        picture.thumbnail((side_px, side_px), Image.Resampling.BOX)
        picture.save(small := io.BytesIO(), "JPEG", quality=70)
        if small.tell() <= MOST_BYTES:
            return small.getvalue()
        side_px = side_px * 4 // 5
