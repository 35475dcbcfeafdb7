"""Where the rover has gone, how wide it turns, and how far out it may go."""

import math
from dataclasses import dataclass
from typing import Literal

from curiosity_bt.rover.vocabulary import RoverState, wrapped

Side = Literal["left", "right"]

_LEAST_ARC_RAD = math.radians(5)
_HEAD_ON_RAD = math.radians(15)


def distance_between(one: RoverState, other: RoverState) -> float:
    return math.hypot(other.x_m - one.x_m, other.y_m - one.y_m)


@dataclass
class Travel:
    """The length of a path, and the straight line between its ends."""

    path_m: float = 0.0
    _ends: tuple[RoverState, RoverState] | None = None

    @property
    def displacement_m(self) -> float:
        return distance_between(*self._ends) if self._ends else 0.0

    def add(self, before: RoverState, state: RoverState) -> None:
        self.path_m += distance_between(before, state)
        self._ends = (self._ends[0] if self._ends else before, state)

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

    def is_outside(self, state: RoverState, radius_m: float) -> bool:
        return self.origin is not None and math.dist(self.origin, (state.x_m, state.y_m)) >= radius_m

    def is_reached(self, state: RoverState, radius_m: float) -> bool:
        """Whether the rover is at the limit and heading further out."""
        if self.is_outside(state, radius_m) and abs(self._off_outward_rad(state)) < math.pi / 2:
            return True
        self._way_back = None
        return False

    def ways_back(self, state: RoverState) -> tuple[Side, ...]:
        """The shorter way round. Head-on, both are about as short."""
        if self._way_back is not None:
            return (self._way_back,)
        off_rad = self._off_outward_rad(state)
        return ("left", "right") if abs(off_rad) <= _HEAD_ON_RAD else ("left",) if off_rad > 0 else ("right",)

    def take_way_back(self, state: RoverState, side: Side) -> bool:
        """Whether this turn leads back. The rover must then keep to it, or it could zigzag outwards."""
        if side in self.ways_back(state):
            self._way_back = side
        return self._way_back == side

    def _off_outward_rad(self, state: RoverState) -> float:
        """How far to the left of straight out the rover heads."""
        x_m, y_m = self.origin or (0.0, 0.0)
        return wrapped(state.yaw_rad - math.atan2(state.y_m - y_m, state.x_m - x_m))
