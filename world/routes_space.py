"""The free space that routes are found in."""

import math
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

Point = tuple[float, float]
Geometry = Any
Array = NDArray[Any]
"""Arrays hold a place as the complex number x + iy, and a heading as a complex number of length 1."""
LEAST_M = 0.12
"""The room that a route leaves beside the footprint, at least."""
_ROUGH_M = 0.01  # How far an inset's straight sides may be from its true curve.
_CRAMPED_COST = 1.5


class NoRouteError(Exception):
    """Its text says why, in a few words."""


class Space:
    """Where the base's centre may be, and the room that it must keep and would like to keep.

    `free` is a bounded shapely area. The guards look `ahead_m` along a motion, and want 0.1 m clear there.
    """

    def __init__(self, free: Geometry, *, clearance_m: float = 0.6, ahead_m: float = 0.7) -> None:
        self.free, self.ahead_m, self.clearance_m = free, ahead_m, clearance_m
        self._outline = free.simplify(_ROUGH_M / 2)
        self.allowed = self.inset(LEAST_M)
        self.roomy = [self.inset(LEAST_M + (self.clearance_m - LEAST_M) * s) for s in (0.2, 0.5, 1)]
        shapely.prepare(free)

    def inset(self, by_m: float) -> Geometry:
        """The places that are at least that far from every edge."""
        area = self._outline.buffer(-by_m).simplify(_ROUGH_M)
        shapely.prepare(area)
        return area

    def cost_per_m(self, places: Array) -> Array:
        """1 where there is the wanted clearance, and more the less there is."""
        costs, cramped = np.ones(len(places)), np.arange(len(places))
        for area in reversed(self.roomy):
            cramped = cramped[~holds(area, places[cramped])]
            costs[cramped] += _CRAMPED_COST
        return costs

    def region(self, start: complex, point: complex, within_m: float) -> Geometry:
        """The connected part of the allowed space that has both. Raises `NoRouteError`."""
        here, there = shapely.points(coordinates(np.array([start, point])))
        if not self.free.intersects(there):
            raise NoRouteError("the point is forbidden")
        if self.allowed.is_empty or self.allowed.distance(there) >= within_m:
            raise NoRouteError("the point is too near an edge")
        region = min(shapely.get_parts(self.allowed), key=here.distance)
        if region.distance(there) >= within_m:
            raise NoRouteError("the point is cut off")
        shapely.prepare(region)
        return region


def coordinates(places: Array) -> Array:
    return np.stack([places.real, places.imag], axis=-1)


def places_of(geometry: Geometry) -> Array:
    places: Array = shapely.get_coordinates(geometry) @ np.array([1, 1j])
    return places


def holds(area: Geometry, places: Array) -> Array:
    inside: Array = shapely.contains_xy(area, places.real, places.imag)
    return inside


def cut(lengths_m: Array, most_m: float) -> tuple[Array, Array, Array]:
    """Cuts lengths into equal pieces. Gives, for each piece, whose it is, where it begins and its length."""
    counts = np.ceil(lengths_m / most_m).astype(int)
    whose = np.repeat(np.arange(len(counts)), counts)
    piece_m = lengths_m[whose] / counts[whose]
    return whose, (np.arange(len(whose)) - (counts.cumsum() - counts)[whose]) * piece_m, piece_m


def round_about(count: int) -> Array:
    """That many headings, evenly spread."""
    return np.exp(1j * math.tau * np.arange(count) / count)
