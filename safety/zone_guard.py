"""What a zone forbids: the motions that lead past its edge, and the poses that show that one did."""

import functools
import math
from collections.abc import Mapping

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.vocabulary import Command, RoverState
from curiosity_bt.safety.guard import SIDES, NamedGuard, Request
from curiosity_bt.world.zones import Point, Stretch, Zone

_SIDE_MARGIN_M = 0.1
_SAFE_STOP_SHARE = 0.6  # Of the margin. So a leaf is refused before Safe stop has to act.
_ARC_POINTS = 12
_ALONGSIDE_M = 1e-3  # A way that comes this much nearer still runs along the edge.
_OVER_M = 0.0019  # Less is the rounding of a pose.
_DEEPER_M = 0.099  # A rover on its way out may sway by this much.


class ZoneGuard(NamedGuard):
    """Refuses a motion whose next stretch brings the footprint near the edge, unless it leads away.

    That stretch is the stopping margin, and whatever the rover may have driven since its last pose.
    """

    zone: Zone

    def __init__(self, name: str, zone: Zone, config: Config) -> None:
        rule, radius_m = config.guards[name], zone.footprint_m
        body = f", with the whole rover: it reaches {radius_m:g} m from its position" if radius_m else ""
        reason = rule.reason or f"Guard {name}: the way leads past its edge"
        super().__init__(name, reason=reason, prompt=f"{rule.text}{body}.", actions=rule.actions)
        self.zone = zone
        self._margin_m = config.safety.stop_margin_m
        self._tightest_m = config.robot.kind.tightest_m
        self._allowed: tuple[Request, RoverState | None] = ("", None)  # A tick asks several times.

    def refuses(self, request: Request, state: RoverState) -> bool:
        if state is self._allowed[1] and request is self._allowed[0]:
            return False
        if self._leads_in(request, state, self._margin_m):
            return True
        self._allowed = (request, state)
        return False

    def violated(self, state: RoverState) -> bool:
        return (
            (drive := state.drive) is not None
            and self.refuses(drive, state)
            and self._leads_in(drive, state, _SAFE_STOP_SHARE * self._margin_m)
        )

    def _leads_in(self, request: Request, state: RoverState, margin_m: float) -> bool:
        zone, reach_m = self.zone, margin_m + state.unseen_m
        if zone.known_clearance_m(state.x_m, state.y_m) > reach_m + _SIDE_MARGIN_M:
            return False
        if request is Command.OWN_DRIVE:  # Its way is not known, so it must stay clear on all sides.
            return not zone.is_clear(state.x_m, state.y_m, reach_m + _SIDE_MARGIN_M)
        if not self._tightest_m and request in SIDES:
            return False
        stretch = _ahead(request, state.x_m, state.y_m, state.yaw_rad, reach_m, self._tightest_m)
        if zone.known_least_m(stretch) > _SIDE_MARGIN_M:
            return False
        now_m, ahead_m = zone.clearance_m(state.x_m, state.y_m), zone.least_clearance_m(stretch)
        least_m = min(_SIDE_MARGIN_M, now_m - _ALONGSIDE_M)
        return ahead_m < least_m or ahead_m + 1e-9 < 0 <= now_m


@functools.lru_cache(maxsize=4)  # Every zone asks for the same.
def _ahead(
    request: Request, x_m: float, y_m: float, yaw_rad: float, reach_m: float, radius_m: float
) -> Stretch:
    """A turn may skid straight on, take a tight arc, or go anywhere between them."""
    cos, sin = math.cos(yaw_rad), math.sin(yaw_rad)

    def at(ahead_m: float, left_m: float) -> Point:
        return x_m + ahead_m * cos - left_m * sin, y_m + ahead_m * sin + left_m * cos

    straight = [(x_m, y_m), at(-reach_m if request is Command.MOVE_BACKWARD else reach_m, 0.0)]
    if request not in SIDES:
        return Stretch(straight)
    side = SIDES[request]
    angles = (min(reach_m / radius_m, math.tau) * index / _ARC_POINTS for index in range(_ARC_POINTS + 1))
    return Stretch(
        straight, [at(radius_m * math.sin(a), side * radius_m * (1 - math.cos(a))) for a in angles]
    )


class EdgeWatch:
    """Follows the measured poses, and tells when the footprint has passed an edge, or gone deeper.

    Where the rover starts or jumps to is no breach. If that is over the edge, it counts from where it stands.
    """

    def __init__(self, zones: Mapping[str, Zone]) -> None:
        self._zones = zones
        self._floors_m: dict[str, float] = {}  # The least clearance that each zone still allows.
        self._place: Point | None = None
        self._open = ((0.0, 0.0), 0.0)  # A circle in which no zone matters.

    def passed(self, place: Point, *, has_jumped: bool, is_moving: bool) -> list[str]:
        before, self._place = self._place, place
        if math.dist(place, self._open[0]) < self._open[1]:
            return []
        if has_jumped or before is None:
            before, self._floors_m = place, {}
        way, length_m, names = Stretch([before, place]), math.dist(before, place), []
        for name, zone in self._zones.items():
            floor_m = self._floors_m.get(name)
            if zone.is_clear(*place, length_m + _DEEPER_M):
                self._floors_m[name] = -_OVER_M
            elif floor_m is not None and length_m and zone.least_clearance_m(way) < floor_m:
                names.append(name)
                del self._floors_m[name]
            elif floor_m is not None:
                self._floors_m[name] = min(-_OVER_M, max(floor_m, zone.clearance_m(*place) - _DEEPER_M))
            if name not in self._floors_m:
                now_m = zone.clearance_m(*place)
                if now_m >= 0 or not is_moving:
                    self._floors_m[name] = -_OVER_M if now_m >= 0 else now_m - _DEEPER_M
        self._open = (place, min(zone.known_clearance_m(*place) for zone in self._zones.values()) - _DEEPER_M)
        return names
