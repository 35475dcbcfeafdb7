"""The shape of a zone: a circle or a polygon, in the world's frame."""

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
            from curiosity_bt.world.zones import polygon_fault  # Only zones need shapely.

            if fault := polygon_fault(self.polygon):
                raise ValueError(fault)
        return self

    @property
    def corners(self) -> tuple[Point, ...]:
        """For a circle, points on it."""
        if self.polygon is not None:
            return self.polygon
        return circle(self.x_m or 0.0, self.y_m or 0.0, self.radius_m or 0.0)

    def __str__(self) -> str:
        if self.polygon is None:
            return f"the circle of {self.radius_m:g} m radius round X {self.x_m:g}, Y {self.y_m:g}"
        return f"the polygon {' '.join(f'({x_m:g}, {y_m:g})' for x_m, y_m in self.polygon)}"


def circle(x_m: float, y_m: float, radius_m: float) -> tuple[Point, ...]:
    """Points on it, to draw it by."""
    angles = (math.tau * index / _CIRCLE_CORNERS for index in range(_CIRCLE_CORNERS))
    return tuple((x_m + radius_m * math.cos(angle), y_m + radius_m * math.sin(angle)) for angle in angles)
