"""Judges zones again, for `audit` and the embedded rover. It shares no code with the guards."""

import math
from collections.abc import Mapping

import shapely

from curiosity_bt.config.schema.guards import GuardRule

_SLACK_M = 0.002
_SLACK_IN_BREACH_M = 0.1


class _Edge:
    """One zone. A depth is how far the footprint reaches over to the forbidden side."""

    def __init__(self, rule: GuardRule, radius_m: float) -> None:
        zone = rule.zone
        assert zone is not None
        self._sign, self._radius_m = 1 if rule.keep_out else -1, radius_m
        self._area = shapely.polygons(zone.polygon) if zone.polygon else None
        self._centre, self._size_m = complex(zone.x_m or 0, zone.y_m or 0), zone.radius_m or 0.0
        self._line = self._area.boundary if self._area else None
        self.limit_m: float | None = None
        """The depth that is allowed. None until a rover that is over the edge has come to a stand."""
        self.clear_at, self.clear_m = 0j, 0.0
        """A circle in which this zone does not matter."""

    def depth_m(self, place: complex) -> float:
        if self._area is None:
            inside_m = self._size_m - abs(place - self._centre)
        else:
            inside_m = float(shapely.distance(self._line, shapely.points(place.real, place.imag)))
            inside_m *= 1 if shapely.contains_xy(self._area, place.real, place.imag) else -1
        return self._radius_m + self._sign * inside_m

    def depth_between_m(self, one: complex, other: complex) -> float:
        """The depth that the straight way between two places has reached, where their own do not tell."""
        if self._area is None:
            share = min(1.0, max(0.0, ((self._centre - one) / (other - one)).real))
            return self.depth_m(one + (other - one) * share)
        way = shapely.linestrings([one.real, other.real], [one.imag, other.imag])
        if apart_m := float(shapely.distance(self._line, way)):
            return self._radius_m - apart_m
        return math.inf if shapely.get_num_geometries(way.intersection(self._line)) > 1 else self._radius_m


class ZoneJudge:
    """Follows the rover, and tells when its footprint enters a forbidden side, or goes deeper into it."""

    def __init__(self, rules: Mapping[str, GuardRule], radius_m: float) -> None:
        self._edges = {name: _Edge(rule, radius_m) for name, rule in rules.items() if rule.zone}
        self._last: complex | None = None
        self._clear_at, self._clear_m = 0j, 0.0  # A circle in which no zone matters.

    def start_anew(self) -> None:
        """The rover does not drive to its next place: its pose has jumped."""
        self._last = None

    def breached(self, x_m: float, y_m: float, *, is_moving: bool) -> list[str]:
        """The names of the guards, once for each motion that breaks one."""
        place = complex(x_m, y_m)
        last, self._last = self._last, place
        if abs(place - self._clear_at) < self._clear_m:
            return []
        edges = self._edges.items()
        names = [name for name, edge in edges if _is_breached(edge, last, place, is_moving=is_moving)]
        self._clear_at, self._clear_m = place, min(e.clear_m - abs(place - e.clear_at) for _, e in edges)
        return names


def _is_breached(edge: _Edge, last: complex | None, place: complex, *, is_moving: bool) -> bool:
    if abs(place - edge.clear_at) < edge.clear_m or (place == last and edge.limit_m is not None):
        return False
    depth_m, limit_m, is_breached = edge.depth_m(place), edge.limit_m, False
    if last is not None and limit_m is not None:
        is_near = depth_m + abs(place - last) > 0
        is_breached = depth_m > limit_m or (is_near and edge.depth_between_m(last, place) > limit_m)
    if last is not None and limit_m is not None and not is_breached:
        edge.limit_m = max(_SLACK_M, min(limit_m, depth_m + _SLACK_IN_BREACH_M))
    else:
        edge.limit_m = _SLACK_M if depth_m <= 0 else None if is_moving else depth_m + _SLACK_IN_BREACH_M
    edge.clear_at, edge.clear_m = place, -depth_m - _SLACK_IN_BREACH_M
    return is_breached
