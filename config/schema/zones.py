"""The shape of a zone: a circle or a polygon, in the world's frame."""

import itertools
import math
from typing import Annotated

from pydantic import Field, model_validator

from curiosity_bt.config.schema.fields import Number, Positive, Section

Point = tuple[float, float]
Coordinate = Annotated[Number, Field(ge=-1e6, le=1e6)]
_CIRCLE_CORNERS = 48


class Zone(Section):
    x_m: Coordinate | None = None
    y_m: Coordinate | None = None
    radius_m: Annotated[Positive, Field(le=1e6)] | None = None
    polygon: Annotated[tuple[tuple[Coordinate, Coordinate], ...], Field(max_length=200)] | None = None

    @model_validator(mode="after")
    def _has_one_shape(self) -> "Zone":
        given = [value is not None for value in (self.x_m, self.y_m, self.radius_m)]
        if any(given) if self.polygon is not None else not all(given):
            raise ValueError("must have either x_m, y_m and radius_m, or a polygon")
        if self.polygon is not None:
            if any(_cross(one, other) for one, other in itertools.combinations(self.edges, 2)):
                raise ValueError("the polygon's edges cross. List its corners in order")
            if abs(sum(_side((0, 0), start, end) for start, end in self.edges)) < 1e-9:
                raise ValueError("the polygon needs three corners or more that are not on one line")
        return self

    @property
    def corners(self) -> tuple[Point, ...]:
        """For a circle, points on it."""
        if self.polygon is not None:
            return self.polygon
        return circle(self.x_m or 0.0, self.y_m or 0.0, self.radius_m or 0.0)

    @property
    def edges(self) -> list[tuple[Point, Point]]:
        corners = self.corners
        return list(zip(corners, (*corners[1:], *corners[:1]), strict=True))

    def __str__(self) -> str:
        if self.polygon is None:
            return f"the circle of {self.radius_m:g} m radius round X {self.x_m:g}, Y {self.y_m:g}"
        return f"the polygon {' '.join(f'({x_m:g}, {y_m:g})' for x_m, y_m in self.polygon)}"

    def outside_m(self, x_m: float, y_m: float) -> float:
        """How far outside the edge a point lies. Inside, it is negative."""
        if self.radius_m is not None:
            return math.hypot(x_m - (self.x_m or 0.0), y_m - (self.y_m or 0.0)) - self.radius_m
        nearest_m, is_inside = math.inf, False
        for (x1, y1), (x2, y2) in self.edges:
            dx, dy = x2 - x1, y2 - y1
            share = max(0.0, min(1.0, ((x_m - x1) * dx + (y_m - y1) * dy) / (dx * dx + dy * dy or 1)))
            nearest_m = min(nearest_m, math.hypot(x_m - x1 - share * dx, y_m - y1 - share * dy))
            is_inside ^= (y1 > y_m) != (y2 > y_m) and x_m < x1 + (y_m - y1) * dx / dy
        return -nearest_m if is_inside else nearest_m


def circle(x_m: float, y_m: float, radius_m: float) -> tuple[Point, ...]:
    """Points on it, to draw it by."""
    angles = (math.tau * index / _CIRCLE_CORNERS for index in range(_CIRCLE_CORNERS))
    return tuple((x_m + radius_m * math.cos(angle), y_m + radius_m * math.sin(angle)) for angle in angles)


def _side(start: Point, end: Point, point: Point) -> float:
    """Above 0 if the point lies to the left of the line."""
    return (end[0] - start[0]) * (point[1] - start[1]) - (end[1] - start[1]) * (point[0] - start[0])


def _cross(one: tuple[Point, Point], other: tuple[Point, Point]) -> bool:
    return _side(*one, other[0]) * _side(*one, other[1]) < 0 > _side(*other, one[0]) * _side(*other, one[1])
