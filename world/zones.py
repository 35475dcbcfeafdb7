"""Zones, and how clear of their edges a robot's footprint is. Lengths are in metres, in the world's frame.

A clearance is the distance from the footprint to an edge. It is negative by as much as the footprint reaches
over to the forbidden side.
"""

import abc
import functools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import shapely

Point = tuple[float, float]
Geometry = Any
_SAMPLES = 32


class Stretch:
    """Where the centre goes: along one line, or anywhere between several that begin at the same point."""

    def __init__(self, *lines: Sequence[Point]) -> None:
        self.lines, self.start = lines, lines[0][0]
        self.points = [point for line in lines for point in line]

    @functools.cached_property
    def swept(self) -> Geometry:
        return shapely.convex_hull(shapely.linestrings(self.points))


class Zone(abc.ABC):
    """A shape that keeps a round footprint out, or in."""

    def __init__(self, *, keeps_in: bool, footprint_m: float) -> None:
        self.keeps_in, self.footprint_m = keeps_in, footprint_m
        self._known = (0.0, 0.0, -math.inf)  # The place that was measured last, and its clearance.
        self._known_stretch: tuple[Sequence[Point], float] = ((), -math.inf)

    def clearance_m(self, x_m: float, y_m: float) -> float:
        if self._known[:2] != (x_m, y_m) or self._known[2] == -math.inf:
            self._known = (x_m, y_m, self._centre_m(x_m, y_m) - self.footprint_m)
        return self._known[2]

    def known_clearance_m(self, x_m: float, y_m: float) -> float:
        """What it is at least, by the last measurement. That takes no geometry."""
        known_x_m, known_y_m, known_m = self._known
        return known_m - math.hypot(x_m - known_x_m, y_m - known_y_m)

    def is_clear(self, x_m: float, y_m: float, by_m: float) -> bool:
        return self.known_clearance_m(x_m, y_m) > by_m or self.clearance_m(x_m, y_m) > by_m

    def least_clearance_m(self, stretch: Stretch) -> float:
        """The least along the whole stretch, however thin the zone is."""
        self._known_stretch = (stretch.points, self._least_centre_m(stretch) - self.footprint_m)
        return self._known_stretch[1]

    def known_least_m(self, stretch: Stretch) -> float:
        """What that is at least, by the last stretch: it is less by no more than a point has moved."""
        points, known_m = self._known_stretch
        if len(points) != len(stretch.points):
            return -math.inf
        return known_m - max(map(math.dist, points, stretch.points))

    @abc.abstractmethod
    def centres(self) -> Geometry:
        """Where the centre must stay, for a keep-in. Where it may not go, for a keep-out."""

    @abc.abstractmethod
    def _centre_m(self, x_m: float, y_m: float) -> float:
        """The clearance of a mere point."""

    @abc.abstractmethod
    def _least_centre_m(self, stretch: Stretch) -> float: ...


class Circle(Zone):
    def __init__(self, centre: Point, radius_m: float, *, keeps_in: bool, footprint_m: float) -> None:
        super().__init__(keeps_in=keeps_in, footprint_m=footprint_m)
        self._centre, self._radius_m, self._point = centre, radius_m, shapely.Point(centre)

    def centres(self) -> Geometry:
        return self._point.buffer(self._radius_m + (-1 if self.keeps_in else 1) * self.footprint_m, 64)

    def _centre_m(self, x_m: float, y_m: float) -> float:
        return (math.dist(self._centre, (x_m, y_m)) - self._radius_m) * (-1 if self.keeps_in else 1)

    def _least_centre_m(self, stretch: Stretch) -> float:
        if self.keeps_in:
            return min(self._centre_m(*point) for point in stretch.points)
        return float(shapely.distance(self._point, stretch.swept)) - self._radius_m


class Polygon(Zone):
    def __init__(self, corners: Sequence[Point], *, keeps_in: bool, footprint_m: float) -> None:
        super().__init__(keeps_in=keeps_in, footprint_m=footprint_m)
        self._area = shapely.polygons(corners)
        self._edge = self._area.exterior
        shapely.prepare(self._area)

    def centres(self) -> Geometry:
        return shapely.make_valid(self._area).buffer((-1 if self.keeps_in else 1) * self.footprint_m)

    def _centre_m(self, x_m: float, y_m: float) -> float:
        return float(self._of_points(shapely.points(x_m, y_m)))

    def _least_centre_m(self, stretch: Stretch) -> float:
        apart_m = float(shapely.distance(self._edge, stretch.swept))
        if apart_m and self.clearance_m(*stretch.start) > -self.footprint_m:
            return apart_m
        lines = [shapely.linestrings(line) for line in stretch.lines]
        if shapely.get_num_geometries(shapely.intersection(lines, self._edge)).max() > 1:
            return -math.inf  # It passes right through a part of the zone, or comes back into it.
        # Samples only tell how deep it goes. That it is on the forbidden side is known.
        shares = [[index / _SAMPLES] for index in range(_SAMPLES + 1)]
        points = shapely.line_interpolate_point(lines, shares, normalized=True)
        return min(0.0, float(self._of_points(points).min()))

    def _of_points(self, points: Geometry) -> Any:
        is_allowed = shapely.intersects(self._area, points) == self.keeps_in
        return shapely.distance(self._edge, points) * (2 * is_allowed - 1)


@dataclass(frozen=True)
class World:
    """The declared zones, by the names of their guards."""

    zones: Mapping[str, Zone]

    def clearance_m(self, x_m: float, y_m: float) -> float:
        """From the nearest edge."""
        return min((zone.clearance_m(x_m, y_m) for zone in self.zones.values()), default=math.inf)

    def conflict(self) -> list[str]:
        """The names of zones that together leave the footprint no place, in order. Empty if there is one."""
        yards = [zone for zone in self.zones.values() if zone.keeps_in]
        if not yards:
            return []
        inner = yards[0].centres().point_on_surface()
        if (not inner.is_empty and self.clearance_m(inner.x, inner.y) > 0) or _has_room(self.zones):
            return []
        needed = dict(self.zones)
        for name in reversed(list(needed)):
            if not _has_room(others := {each: zone for each, zone in needed.items() if each != name}):
                needed = others
        return list(needed)


def free_area(zones: Collection[Zone]) -> Geometry:
    """Where the centre may be. One zone at least must be a keep-in."""
    inside, outside = ([zone.centres() for zone in zones if zone.keeps_in is kind] for kind in (True, False))
    return shapely.intersection_all(inside).difference(shapely.union_all(outside))


def _has_room(zones: Mapping[str, Zone]) -> bool:
    return not any(zone.keeps_in for zone in zones.values()) or free_area(zones.values()).area > 0


def polygon_fault(corners: Sequence[Point]) -> str | None:
    """Why these corners make no polygon. Its edges may touch each other, as at the slit to a hole."""
    polygon = shapely.polygons(corners) if len(set(corners)) >= 3 else shapely.Polygon()
    area_m2 = shapely.make_valid(polygon).area
    if area_m2 < 1e-9:
        return "the polygon needs three corners or more that are not on one line"
    if not math.isclose(polygon.area, area_m2):
        return "the polygon's edges cross. List its corners in order"
    return None
