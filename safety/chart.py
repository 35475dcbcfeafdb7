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
        self._spaces: dict[float, Space] = {}
        self._arcs: Arcs | None = None

    def clearance_m(self, x_m: float, y_m: float) -> float:
        """From the nearest edge. This is for the tick thread."""
        return min(guard.clearance_m(x_m, y_m) for guard in self.guards)

    def room(self, pose: Pose, side: int, most_m: float, radius_m: float) -> Room:
        """For a base that drives only forwards. It keeps the widest way out that it has.

        Only if it can begin no motion on that does it take a narrower one, which must still be safe.
        """
        asked = (pose, side, most_m, self.skid_m(radius_m))
        if self.is_open:
            return _room(Disc(self._centre, self._config.limits.radius_m, radius_m), *asked)
        from curiosity_bt.world.arcs import MARGINS_M, SAFE_M

        has_way_out = False
        with self._lock:
            for margin_m in MARGINS_M:
                room = _room(self._arcs_for(radius_m).leaving(margin_m), *asked)
                if room.length_m or room.open_sides:
                    return room
                if (has_way_out := has_way_out or room.has_way_out) and margin_m <= SAFE_M:
                    break
        return Room(0.0, has_way_out)

    def legs(self, pose: Pose, point: Point, heading_rad: float | None, radius_m: float) -> "list[Leg] | str":
        """The route of a base that drives only forwards, or why there is none."""
        from curiosity_bt.world.arcs import AMPLE_M
        from curiosity_bt.world.routes_forward import find_legs
        from curiosity_bt.world.routes_space import NoRouteError

        def find(arcs: "Arcs") -> "list[Leg]":
            return find_legs(arcs, pose, point, within_m=AIM_M, heading_rad=heading_rad, within_rad=AIM_RAD)

        with self._lock:
            try:
                legs = find(arcs := self._arcs_for(radius_m))
            except NoRouteError as error:
                return f"{error}, on a turning radius of {radius_m:g} m"
            drift_m = round(self.skid_m(radius_m) / 2, 1)  # A skid shifts the whole circle.
            if legs and drift_m > AMPLE_M and any(leg.side for leg in arcs.leaving(drift_m).blocked(legs)):
                with contextlib.suppress(NoRouteError):
                    return find(arcs.leaving(drift_m))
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

    def skid_m(self, radius_m: float) -> float:
        """A turn that is wider than the steering explains skids. It may go about this far straight on."""
        return max(0.0, radius_m - self._config.robot.kind.turn_radius_m) / 8

    def _arcs_for(self, radius_m: float) -> "Arcs":
        from curiosity_bt.world.arcs import Arcs

        if self._arcs is None or self._arcs.radius_m != radius_m:
            space = self._space(round(_CLEARANCE_M + self.skid_m(radius_m), 1))
            self._arcs = Arcs(space, radius_m, self._config.robot.kind.tightest_m)
        return self._arcs

    def _space(self, clearance_m: float) -> "Space":
        from curiosity_bt.world.routes_space import Space
        from curiosity_bt.world.zones import Circle, free_area

        if clearance_m not in self._spaces:
            config, base = self._config, self._config.robot.base
            limit = Circle(self._centre, config.limits.radius_m, keeps_in=True, footprint_m=0.0)
            unseen_m = base.speed_mps * _POSE_LAG_S + base.speed_mps**2 / (2 * base.braking_mps2)
            self._spaces[clearance_m] = Space(
                free_area([limit, *self._zones]),
                clearance_m=clearance_m,
                ahead_m=config.safety.stop_margin_m + unseen_m,
            )
        return self._spaces[clearance_m]


def _room(ground: "Arcs | Disc", pose: Pose, side: int, most_m: float, spare_m: float) -> Room:
    if (room_m := ground.room_m(pose, side, most_m + spare_m) - spare_m) >= min(most_m, FINE_M) - 1e-9:
        return Room(room_m + 1e-9, True)
    if not ground.has_way_out(pose):
        return Room(0.0, False)
    least_m = FINE_M + spare_m
    others = (each for each in (0, 1, -1) if each != side)
    return Room(0.0, True, tuple(each for each in others if ground.room_m(pose, each, least_m) >= least_m))
