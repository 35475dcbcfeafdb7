"""Scores a frame by its pixels, where `quality.scorer` asks for that."""

import numbers
from collections.abc import Callable
from typing import Any

from curiosity_bt.common.errors import InputError, describe
from curiosity_bt.common.own_code import named_in
from curiosity_bt.rover.reason import Reason

_LUMA_BGR = (0.114, 0.587, 0.299)
_WELL_LIT = 128  # A frame whose mean is this middle grey, or lighter, scores 1.


def own_scorer(reference: str) -> Callable[[Any], Any]:
    """Raises `InputError`."""
    function: Callable[[Any], Any] = named_in(reference, what="quality.scorer")
    if not callable(function):
        raise InputError(f"quality.scorer: {reference} is not a function.")
    return function


def measured_score(frame: Any, scorer: str) -> float | Reason:
    """The score of a frame of 8-bit BGR pixels, or why there is none."""
    if scorer == "image":
        return round(min(1.0, float(frame[::4, ::4].mean(axis=(0, 1)) @ _LUMA_BGR) / _WELL_LIT), 2)
    try:
        score = own_scorer(scorer)(frame[..., ::-1].copy())
    except (Exception, SystemExit) as error:
        return Reason("scorer_failed", f"The scorer raised {describe(error):.300}")
    if not (isinstance(score, numbers.Real) and 0 <= float(score) <= 1):
        return Reason("scorer_failed", f"The scorer must return a number from 0 to 1, not {score!r:.60}")
    return round(float(score), 4)
