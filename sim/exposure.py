"""Darkens a frame by its score and burns the score in."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from curiosity_bt.rover.camera import LABEL_MARK
from curiosity_bt.tracing.text import score_text

Image = NDArray[Any]
"""Rows of 8-bit BGR pixels."""

_DARKEST = 0.12  # A score of 0 still shows a hint of the scene.


def darken(frame: Image, light: float) -> Image:
    return cv2.convertScaleAbs(frame, alpha=_DARKEST + (1 - _DARKEST) * light)


def label(frame: Image, *, score: float, is_good: bool) -> Image:
    """The label stays within the strip that `rover.camera.LABEL_SHARE` allows it."""
    picture = frame.copy()
    text = f"score {score_text(score)}  {'PASS' if is_good else 'TOO DARK'}"
    scale = picture.shape[1] / 800
    font, thickness, pad = cv2.FONT_HERSHEY_SIMPLEX, max(1, round(2 * scale)), round(14 * scale)
    (width, height), _ = cv2.getTextSize(text, font, scale, thickness)
    cv2.rectangle(picture, (0, 0), (width + 2 * pad, height + 2 * pad), (0, 0, 0), cv2.FILLED)
    colour = (140, 255, 140) if is_good else (120, 190, 255)
    cv2.putText(picture, text, (pad, height + pad - thickness), font, scale, colour, thickness, cv2.LINE_AA)
    return picture


def to_jpeg(labelled: Image) -> bytes:
    """The file says that it has a label. That comment follows the JFIF header, which must come first."""
    jpeg = plain_jpeg(labelled)
    header_end = 4 + int.from_bytes(jpeg[4:6], "big")
    comment = b"\xff\xfe" + (2 + len(LABEL_MARK)).to_bytes(2, "big") + LABEL_MARK
    return jpeg[:header_end] + comment + jpeg[header_end:]


def plain_jpeg(picture: Image) -> bytes:
    _, encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])
    return np.asarray(encoded).tobytes()
