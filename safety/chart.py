"""Where the guards in force let the rover go: its routes, and how far a motion keeps a way out."""

import contextlib
import math
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from curiosity_bt.safety.guard import BaseGuard
from curiosity_bt.safety.travel_limit import TravelLimit
from curiosity_bt.world.disc import FINE_M, Disc

if TYPE_CHECKING:
    from curiosity_bt.world.arcs import Arcs
    from curiosity_bt.world.routes_dubins import Leg
    from curiosity_bt.world.routes_space import Space

Pose = tuple[float, float, float]
Point = tuple[float, float]
AIM_M, AIM_RAD = 0.42, math.radians(8)
"""How near to its goal a route ends."""
_CLEARANCE_M = 0.6
_SIDE_M, _AMPLE_SIDE_M = 0.1, 0.25
_POSE_LAG_S = 0.3


class Room(NamedTuple):
    length_m: float
    """How far the motion may go."""
    has_way_out: bool
    open_sides: tuple[int, ...] = ()
    """If it must end at once: the sides to which another may begin."""


class Chart:
    """The zones and the travel limit as they are now. Ask it off the tick thread, unless it `is_open`.

    The geometry libraries are imported on first use, since they are slow to load and most missions need none.
    """

    def __init__(self, limit: TravelLimit, zoned: Sequence[BaseGuard], centre: Point) -> None:
        self.guards = (*zoned, limit)
        self.is_open = not zoned
        """Whether there is only the travel limit."""
        self._zones = [guard.zone for guard in zoned if guard.zone]
        self._config, self._centre = limit.config, centre
        self._lock = threading.Lock()  # Work that was cancelled may still be running.
        self._spaces: dict[tuple[float, float], Space] = {}
        self._arcs: dict[float, Arcs] = {}

    def clearance_m(self, x_m: float, y_m: float) -> float:
        """From the nearest edge. This is for the tick thread."""
        return min(guard.clearance_m(x_m, y_m) for guard in self.guards)

    def room(self, pose: Pose, side: int, most_m: float, radius_m: float) -> Room:
        """For a base that drives only forwards."""
        if self.is_open:
            return self._room(
                Disc(self._centre, self._config.limits.radius_m, radius_m), pose, side, most_m, radius_m
            )
        with self._lock:
            # A way out that only just fits is hard to drive. So a rover that has an ample one keeps that.
            room = self._room(self._arcs_for(radius_m, _AMPLE_SIDE_M), pose, side, most_m, radius_m)
            return (
                room
                if room.has_way_out
                else self._room(self._arcs_for(radius_m), pose, side, most_m, radius_m)
            )

    def legs(self, pose: Pose, point: Point, heading_rad: float | None, radius_m: float) -> "list[Leg] | str":
        """The route of a base that drives only forwards, or why there is none."""
        from curiosity_bt.world.routes_forward import find_legs
        from curiosity_bt.world.routes_space import NoRouteError

        def find(side_m: float) -> "list[Leg]":
            arcs, judge = self._arcs_for(radius_m, side_m), self._arcs_for(radius_m)
            return find_legs(
                arcs, pose, point, within_m=AIM_M, heading_rad=heading_rad, within_rad=AIM_RAD, judge=judge
            )

        with self._lock:
            try:
                legs = find(_SIDE_M)
            except NoRouteError as error:
                return f"{error}, on a turning radius of {radius_m:g} m"
            drift_m = round(self.skid_m(radius_m) / 2, 1)  # A skid shifts the whole circle.
            if drift_m > _AMPLE_SIDE_M and not self._arcs_for(radius_m, drift_m).fits_turns(legs):
                with contextlib.suppress(NoRouteError):
                    return find(drift_m)
            return legs

    def corners(self, start: Point, point: Point) -> list[Point] | str:
        """The route of a base that turns in place, or why there is none."""
        if self.is_open:
            return [point]
        from curiosity_bt.world.routes import find_polyline
        from curiosity_bt.world.routes_space import NoRouteError

        with self._lock:
            try:
                return find_polyline(self._space(_CLEARANCE_M), start, point, within_m=AIM_M)
            except NoRouteError as error:
                return str(error)

    def _arcs_for(self, radius_m: float, side_m: float = _SIDE_M) -> "Arcs":
        from curiosity_bt.world.arcs import Arcs

        if side_m not in self._arcs or self._arcs[side_m].radius_m != radius_m:
            self._arcs[side_m] = Arcs(
                self._space(round(_CLEARANCE_M + self.skid_m(radius_m), 1), side_m), radius_m
            )
        return self._arcs[side_m]

    def _space(self, clearance_m: float, side_m: float = _SIDE_M) -> "Space":
        from curiosity_bt.world.routes_space import Space
        from curiosity_bt.world.zones import Circle, free_area

        if (key := (clearance_m, side_m)) not in self._spaces:
            config, base = self._config, self._config.robot.base
            limit = Circle(self._centre, config.limits.radius_m, keeps_in=True, footprint_m=0.0)
            unseen_m = base.speed_mps * _POSE_LAG_S + base.speed_mps**2 / (2 * base.braking_mps2)
            self._spaces[key] = Space(
                free_area([limit, *self._zones]),
                clearance_m=clearance_m,
                side_m=side_m,
                ahead_m=config.safety.stop_margin_m + unseen_m,
            )
        return self._spaces[key]

    def skid_m(self, radius_m: float) -> float:
        """A turn that is wider than the steering explains skids. It may go about this far straight on."""
        return max(0.0, radius_m - self._config.robot.kind.turn_radius_m) / 8

    def _room(self, ground: "Arcs | Disc", pose: Pose, side: int, most_m: float, radius_m: float) -> Room:
        spare_m = self.skid_m(radius_m)
        if (room_m := ground.room_m(pose, side, most_m + spare_m) - spare_m) >= min(most_m, FINE_M) - 1e-9:
            return Room(room_m + 1e-9, True)
        if not ground.has_way_out(pose):
            return Room(0.0, False)
        least_m = FINE_M + spare_m
        return Room(
            0.0,
            True,
            tuple(
                each for each in (0, 1, -1) if each != side and ground.room_m(pose, each, least_m) >= least_m
            ),
        )
