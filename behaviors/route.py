"""The way to a point for a rover that drives only forwards and turns only on arcs. It avoids nothing."""

import math
from typing import NamedTuple

from curiosity_bt.rover.vocabulary import RoverState, wrapped

Point = tuple[float, float]
MISS_M = 0.3
"""A path that passes this near the point will do."""
_STRAIGHT_RAD = math.radians(3)


class Route(NamedTuple):
    """A straight run, an arc to one side, and a straight run to the point."""

    length_m: float
    straight_m: float
    side: int
    """1 is left, -1 is right, and 0 is no arc."""
    farthest_m: float
    """How far from the centre of the travel limit it leads."""


def offset(state: RoverState, point: Point) -> Point:
    """How far ahead of the rover, and how far to its left, the point lies."""
    dx_m, dy_m, cos, sin = (
        point[0] - state.x_m,
        point[1] - state.y_m,
        math.cos(state.yaw_rad),
        math.sin(state.yaw_rad),
    )
    return dx_m * cos + dy_m * sin, dy_m * cos - dx_m * sin


def is_ahead(ahead_m: float, left_m: float, *, slack: float = 1.0) -> bool:
    """Whether driving straight will do for now. From afar, the aim need not be exact."""
    return ahead_m > 0 and abs(left_m) <= slack * max(MISS_M, (ahead_m - 3) * _STRAIGHT_RAD)


def faces(ahead_m: float, left_m: float, *, slack: float = 1.0) -> bool:
    """The same for a base that turns in place, whose least turn is some degrees."""
    return ahead_m > 0 and abs(left_m) <= slack * max(MISS_M / 3, ahead_m * 2 * _STRAIGHT_RAD)


def clearance_m(ahead_m: float, aside_m: float, radius_m: float) -> float:
    """How far outside the turning circle a point lies. `aside_m` counts towards the turn's side."""
    return math.hypot(ahead_m, aside_m - radius_m) - radius_m


def routes(state: RoverState, point: Point, *, radius_m: float, centre: Point, margin: float) -> list[Route]:
    """The ways to the point, shortest first.

    A long arc must pass the point with `margin` times the radius to spare, since a miss would cost a circle.
    """
    target, home = offset(state, point), offset(state, centre)
    found = [Route(target[0], target[0], 0, math.dist(point, centre))] if is_ahead(*target) else []
    for straight_m in (radius_m * quarters / 4 for quarters in range(11)):
        for side in (1, -1):
            ahead_m, aside_m = target[0] - straight_m, target[1] * side
            arc_rad, rest_m = _arc(ahead_m, aside_m, radius_m)
            spare_m = margin * radius_m if straight_m or arc_rad > math.pi / 2 else -MISS_M
            if clearance_m(ahead_m, aside_m, radius_m) >= spare_m + (MISS_M if straight_m else 0.0):
                farthest_m = _farthest_m((home[0] - straight_m, home[1] * side), arc_rad, radius_m)
                found.append(Route(straight_m + arc_rad * radius_m + rest_m, straight_m, side, farthest_m))
    # Of two that are about as short, the one that turns at once is better: it measures the radius.
    return sorted(found, key=lambda route: route.length_m + (0.5 * route.straight_m if route.side else -1))


def _arc(ahead_m: float, aside_m: float, radius_m: float) -> tuple[float, float]:
    """The angle to turn until the rover faces the point, and the distance that is then left."""
    rest_m = math.sqrt(max(0.0, ahead_m**2 + (aside_m - radius_m) ** 2 - radius_m**2))
    return (math.atan2(ahead_m, radius_m - aside_m) - math.atan2(rest_m, radius_m)) % math.tau, rest_m


def _farthest_m(centre: Point, arc_rad: float, radius_m: float) -> float:
    """The greatest distance of an arc from `centre`, which is given as ahead and aside."""
    opposite_rad = wrapped(math.atan2(centre[0], radius_m - centre[1])) + math.pi
    angles = (0.0, arc_rad, min(opposite_rad, arc_rad))
    return max(math.dist(centre, (radius_m * math.sin(a), radius_m * (1 - math.cos(a)))) for a in angles)
