"""Where the rover has gone, how wide it turns, and how far out it may go."""

import math
from dataclasses import dataclass
from typing import Literal

from curiosity_bt.rover.vocabulary import RoverState, wrapped

Side = Literal["left", "right"]

LEAST_TURN_DEG = 2.0
"""A turn that gains less than this over a long path has no effect."""
_LEAST_ARC_RAD = math.radians(5)
_HEAD_ON_RAD = math.radians(15)


def distance_between(one: RoverState, other: RoverState) -> float:
    return math.hypot(other.x_m - one.x_m, other.y_m - one.y_m)


@dataclass
class Travel:
    """The length of a path, and the straight line between its ends."""

    path_m: float = 0.0
    _dx_m: float = 0.0
    _dy_m: float = 0.0

    @property
    def displacement_m(self) -> float:
        return math.hypot(self._dx_m, self._dy_m)

    def add(self, before: RoverState, state: RoverState) -> None:
        self.path_m += distance_between(before, state)
        self._dx_m += state.x_m - before.x_m
        self._dy_m += state.y_m - before.y_m

    def __str__(self) -> str:
        return f"path {self.path_m:.1f} m, displacement {self.displacement_m:.1f} m"


@dataclass
class TurningRadius:
    """The mean radius of all the turns so far."""

    earlier_m: float | None = None
    """What earlier missions on this rover measured."""
    _path_m: float = 0.0
    _angle_rad: float = 0.0

    @property
    def radius_m(self) -> float | None:
        """None until the rover has turned far enough to tell."""
        return (
            round(self._path_m / self._angle_rad, 1) if self._angle_rad >= _LEAST_ARC_RAD else self.earlier_m
        )

    def add(self, path_m: float, angle_rad: float) -> None:
        self._path_m += path_m
        self._angle_rad += angle_rad


class TravelLimit:
    """The circle round the mission's start. Outside it, the rover may only head back, or turn to do so."""

    def __init__(self) -> None:
        self.origin: tuple[float, float] | None = None
        """Where the mission began, once that has been measured."""
        self._way_back: Side | None = None
        self._turned: RoverState | None = None  # Where the way back last changed the heading.
        self._leads_nowhere = False

    def is_outside(self, state: RoverState, radius_m: float) -> bool:
        return self.origin is not None and math.dist(self.origin, (state.x_m, state.y_m)) >= radius_m

    def is_reached(self, state: RoverState, radius_m: float) -> bool:
        """Whether the rover is at the limit and heading further out."""
        if self.is_outside(state, radius_m) and abs(self._off_outward_rad(state)) < math.pi / 2:
            return True
        self._way_back, self._turned, self._leads_nowhere = None, None, False
        return False

    def ways_back(self, state: RoverState) -> tuple[Side, ...]:
        """The shorter way round. Head-on, both are about as short."""
        if self._leads_nowhere:
            return ()
        if self._way_back is not None:
            return (self._way_back,)
        off_rad = self._off_outward_rad(state)
        return ("left", "right") if abs(off_rad) <= _HEAD_ON_RAD else ("left",) if off_rad > 0 else ("right",)

    def take_way_back(self, state: RoverState, side: Side, *, patience_m: float) -> bool:
        """Whether this turn leads back.

        The rover must then keep to that side, or it could zigzag outwards. And it must really turn within
        `patience_m`, however many turns that takes, or each of them would only carry it further out.
        """
        turned = self._turned
        if turned is None or abs(math.degrees(wrapped(state.yaw_rad - turned.yaw_rad))) >= LEAST_TURN_DEG:
            self._turned = turned = state
        self._leads_nowhere = distance_between(turned, state) > patience_m
        if side not in self.ways_back(state):
            return False
        self._way_back = side
        return True

    def _off_outward_rad(self, state: RoverState) -> float:
        """How far to the left of straight out the rover heads."""
        x_m, y_m = self.origin or (0.0, 0.0)
        return wrapped(state.yaw_rad - math.atan2(state.y_m - y_m, state.x_m - x_m))
