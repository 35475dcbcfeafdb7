"""The baseline's search for light: from the captures so far to the next place to try.

It searches along X only, so it finds a light to the side by chance at best.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from curiosity_bt.behaviors.context import Capture
from curiosity_bt.rover.vocabulary import wrapped

# Where to try while all is dark, in metres from the start: ahead first, since turning round is dear.
_PROBES_M = (5.0, 15.0, 25.0, -5.0, -15.0, -25.0)
_SAME_PLACE_M = 0.6
_PROBED_M = 2.5
_NUDGE_M = 1.5
_LONGEST_LEAP_M = 15.0
_MARGIN = 0.07
_FLAT = 0.005


@dataclass(frozen=True)
class Target:
    x_m: float
    why: Literal["explore", "climb", "between"]


def is_here(capture: Capture, x_m: float) -> bool:
    return abs(capture.x_m - x_m) <= _SAME_PLACE_M


def depends_on_direction(captures: Sequence[Capture]) -> bool:
    """Whether one place gave different scores, or different places the same score above 0."""
    for index, one in enumerate(captures):
        for other in captures[:index]:
            gap = abs(one.score - other.score)
            if abs(one.x_m - other.x_m) < 0.05 and gap > 0.02:
                return True
            if not is_here(one, other.x_m) and one.score > 0 and gap < _FLAT:
                return True
    return False


def is_level(captures: Sequence[Capture]) -> bool:
    """Whether the best score is the same at several places, and in every direction.

    It will then rise no more.
    """
    best = max(capture.score for capture in captures)
    top = [capture for capture in captures if best - capture.score < _FLAT]
    if best == 0 or len({round(capture.x_m) for capture in top}) < 3:
        return False
    quarters = {round(capture.bearing_rad / (math.pi / 2)) % 4 for capture in top}
    return sum(capture.swept for capture in top) >= 2 or len(quarters) >= 3


def has_one_best(captures: Sequence[Capture]) -> bool:
    """Whether one score stands above all others, so that a better one may lie beyond it."""
    scores = sorted([0.0, *(capture.score for capture in captures)])
    return scores[-1] > scores[-2] + _FLAT


def brighter_side(captures: Sequence[Capture]) -> Literal["left", "right"]:
    """Which way from the latest bearing the light lies. With only two bearings, which way the scores rose."""
    first = captures[0]
    if (light_rad := _light_bearing(captures)) is not None:
        return "left" if wrapped(light_rad - captures[-1].bearing_rad) >= 0 else "right"
    for other in captures[1:]:
        if abs(turned_rad := wrapped(other.bearing_rad - first.bearing_rad)) > 0.1:
            return "left" if turned_rad * (other.score - first.score) >= 0 else "right"
    return "left"


def _light_bearing(captures: Sequence[Capture]) -> float | None:
    """The peak of the cosine through the scores at three different bearings, if there are three."""
    apart: list[Capture] = []
    for capture in captures:
        if all(abs(wrapped(capture.bearing_rad - other.bearing_rad)) > 0.1 for other in apart):
            apart.append(capture)
    if len(apart) < 3:
        return None
    first, *others = (
        (math.cos(each.bearing_rad), math.sin(each.bearing_rad), each.score) for each in apart[:3]
    )
    (x1, y1, rise1), (x2, y2, rise2) = ([a - b for a, b in zip(each, first, strict=True)] for each in others)
    area = x1 * y2 - x2 * y1
    return math.atan2((x1 * rise2 - x2 * rise1) / area, (rise1 * y2 - rise2 * y1) / area)


def next_target(captures: Sequence[Capture], *, origin_x_m: float, threshold: float) -> Target | None:
    """Where to capture next, or None if nowhere is left."""
    best = max(captures, key=lambda capture: capture.score)
    if best.score == 0:
        offsets = [capture.x_m - origin_x_m for capture in captures]
        for probe_m in _PROBES_M:
            if not any(offset * probe_m > 0 and abs(offset) > abs(probe_m) - _PROBED_M for offset in offsets):
                return Target(origin_x_m + probe_m, "explore")
        return None

    def offset_m(capture: Capture) -> float:
        return capture.x_m - best.x_m

    others = sorted((capture for capture in captures if not is_here(capture, best.x_m)), key=offset_m)
    behind = next((capture for capture in reversed(others) if offset_m(capture) < 0), None)
    ahead = next((capture for capture in others if offset_m(capture) > 0), None)
    lit = [each for each in (behind, ahead) if each is not None and 0 < each.score < best.score]
    for neighbour in sorted(lit, key=lambda capture: abs(offset_m(capture))):
        slope = (neighbour.score - best.score) / offset_m(neighbour)
        leap_m = min(max(abs((threshold + _MARGIN - best.score) / slope), 1.0), _LONGEST_LEAP_M)
        bound = ahead if slope > 0 else behind
        if bound is None or leap_m < abs(offset_m(bound)) - _SAME_PLACE_M:
            return Target(best.x_m + (leap_m if slope > 0 else -leap_m), "climb")
    if ahead is None:  # One more point gives the slope.
        return Target(best.x_m + (_NUDGE_M if behind else _PROBES_M[0]), "climb")
    if behind is None:
        return Target(best.x_m - 2 * _NUDGE_M, "climb")
    # The peak lies between the neighbours: nearer the brighter one, or else in the wider gap.
    gaps = [each for each in (ahead, behind) if abs(offset_m(each)) > 2.5 * _SAME_PLACE_M]
    if not gaps:
        return None
    side = max(gaps, key=lambda capture: abs(offset_m(capture)) * (0.2 + capture.score))
    return Target((best.x_m + side.x_m) / 2, "between")
