"""Where a base may go that drives only forwards, straight or on arcs, and whether it has a way out."""

import math

import numpy as np
import shapely

from curiosity_bt.world.disc import FINE_M, SPARE_M
from curiosity_bt.world.routes_dubins import SIDES, STRAIGHT, Leg, advanced, as_array
from curiosity_bt.world.routes_space import Array, Geometry, Space, coordinates, cut, holds

STEP_RAD = math.radians(15)
_PIECE_M = 1.0
_MOST_STEPS = 24
_WIDEST = 40  # How many ways out are followed at once from one pose.


class Arcs:
    """Making one takes some tens of milliseconds, so keep it until the space or the radius changes.

    In a turn the guards look both straight on and along an arc of `tightest_m` radius.
    """

    def __init__(self, space: Space, radius_m: float, *, tightest_m: float = 1.85) -> None:
        self.space, self.radius_m, self.step_m = space, radius_m, radius_m * STEP_RAD
        ahead_m = space.ahead_m
        self._inner_tip = ahead_m * np.exp(1j * SIDES * ahead_m / tightest_m / 2)  # By side.
        self._far = space.inset(_PIECE_M / 2 + max(ahead_m + space.least_m, space.clearance_m))
        self._edges = space.free.boundary
        swing_m = max(abs(abs(tip - 1j * radius_m) - radius_m) for tip in self._inner_tip[:2])
        self._centres = _centres(space.free, radius_m, space.least_m + swing_m + 0.02)

    def has_way_out(self, pose: tuple[float, float, float]) -> bool:
        """Whether it can reach a full turning circle, and so drive on for ever."""
        start = as_array(pose)[None]
        if self.have_ways_out(start)[0]:
            return True
        # The search can miss a narrow way that it finds from a little further on, where `room_m` has looked.
        sides, lengths_m = (each.ravel() for each in np.meshgrid(SIDES, np.linspace(0.05, SPARE_M + 0.1, 10)))
        starts = start.repeat(len(sides), axis=0)
        ends = advanced(starts, sides, lengths_m, self.radius_m)[
            self.costs(starts, sides, lengths_m) < math.inf
        ]
        return bool(len(ends) and self.have_ways_out(ends).any())

    def room_m(self, pose: tuple[float, float, float], side: int, most_m: float) -> float:
        """How much of `most_m` it may go, straight or to that side, and still have a way out."""
        start = as_array(pose)
        if side != STRAIGHT and holds(self._centres, start[0] + 1j * side * self.radius_m * start[1]):
            return most_m

        def keeps_one(length_m: float) -> bool:
            ends = advanced(start, side, length_m + np.array([SPARE_M / 4, SPARE_M]), self.radius_m)
            is_clear = self.costs(start[None], np.array([side]), np.array([length_m + SPARE_M]))[0] < math.inf
            return bool(is_clear and self.have_ways_out(ends).all())

        if keeps_one(most_m):
            return most_m
        low_m, high_m = 0.0, most_m
        while high_m - low_m > FINE_M:
            middle_m = (low_m + high_m) / 2
            low_m, high_m = (middle_m, high_m) if keeps_one(middle_m) else (low_m, middle_m)
        return low_m

    def open_sides(self, pose: tuple[float, float, float]) -> list[int]:
        """The sides, `STRAIGHT` among them, to which it may begin to go."""
        return [side for side in SIDES.tolist() if self.room_m(pose, side, FINE_M)]

    def fits_turns(self, legs: list[Leg]) -> bool:
        """Whether every turn of a route is clear."""
        if not (turns := [leg for leg in legs if leg.side]):
            return True
        sides, lengths_m = np.array([leg.side for leg in turns]), np.array([leg.length_m for leg in turns])
        starts = advanced(np.array([as_array(leg.end) for leg in turns]), sides, -lengths_m, self.radius_m)
        return bool(self.costs(starts, sides, lengths_m).max() < math.inf)

    def have_ways_out(self, poses: Array, widest: int = _WIDEST) -> Array:
        """Follows a spread of short legs from each pose, until one is on a circle or all are blocked."""
        found, whose = self._circles(poses), np.arange(len(poses))
        if found.all() or self._centres.is_empty:
            return found
        lengths_m = self.step_m * np.array([0.25, 0.5, 0.75, 1, 2, 3, 4, 6])  # The first legs vary.
        for _ in range(_MOST_STEPS):
            poses, whose = poses[~found[whose]], whose[~found[whose]]
            if not len(poses):
                break
            each, sides, lengths_m = (a.ravel() for a in np.meshgrid(np.arange(len(poses)), SIDES, lengths_m))
            is_clear = self.costs(poses[each], sides, lengths_m) < math.inf
            poses, whose = (
                advanced(poses[each], sides, lengths_m, self.radius_m)[is_clear],
                whose[each[is_clear]],
            )
            lengths_m = self.step_m * np.array([0.6, 2])
            found[whose[self._circles(poses)]] = True
            kept = _spread(poses, whose, widest)
            poses, whose = poses[kept], whose[kept]
        return found

    def costs(self, starts: Array, sides: Array, lengths_m: Array) -> Array:
        """Each leg's length, weighted by its lack of room. It is infinite if the guards would refuse it."""
        whose, from_m, piece_m = cut(lengths_m, _PIECE_M)
        middles = advanced(starts[whose], sides[whose], from_m + piece_m / 2, self.radius_m)
        near = np.flatnonzero(~holds(self._far, middles[:, 0]))
        costs = lengths_m.astype(float)
        if len(near):
            costs[whose[near[~holds(self.space.free, middles[near, 0])]]] = math.inf
            near = near[costs[whose[near]] < math.inf]
            extra = (self.space.cost_per_m(middles[near, 0]) - 1) * piece_m[near]
            extra[~self._are_clear(middles[near], sides[whose[near]], piece_m[near])] = math.inf
            np.add.at(costs, whose[near], extra)
        return costs

    def _are_clear(self, middles: Array, sides: Array, lengths_m: Array) -> Array:
        """By the outline of all that the guards look at on the way. Near an edge, it may only lead away."""
        poses = advanced(middles[:, None], sides[:, None], lengths_m[:, None] * [-0.5, 0, 0.5], self.radius_m)
        places, headings = poses[..., 0], poses[..., 1]
        outer, inner = (
            places + headings * self.space.ahead_m,
            places + headings * self._inner_tip[sides, None],
        )
        outline = np.hstack([places[:, :1], outer, places[:, 2:], inner[:, ::-1], places[:, :1]])
        lines = shapely.linestrings(coordinates(outline))
        are_clear: Array = shapely.contains_properly(self.space.allowed, lines)
        blocked = np.flatnonzero(~are_clear)
        blocked = blocked[~holds(self.space.allowed, places[blocked, 0])]
        if len(blocked := blocked[shapely.contains_properly(self.space.free, lines[blocked])]):
            now_m = shapely.distance(self._edges, shapely.points(coordinates(places[blocked, 0])))
            are_clear[blocked] = shapely.distance(self._edges, lines[blocked]) > now_m - 1e-4
        return are_clear

    def _circles(self, poses: Array) -> Array:
        aside = 1j * self.radius_m * poses[:, 1]
        return holds(self._centres, poses[:, 0] + aside) | holds(self._centres, poses[:, 0] - aside)


def _spread(poses: Array, whose: Array, most: int) -> Array:
    """The indices of at most that many poses of each owner, evenly over their headings."""
    order = np.lexsort((np.angle(poses[:, 1]), whose))
    rank = np.arange(len(order)) - np.searchsorted(whose[order], whose[order])
    counts = np.bincount(whose)[whose[order]]
    kept: Array = order[(rank * (most - 1)) % np.maximum(counts - 1, 1) < most - 1]
    return kept


def _centres(free: Geometry, radius_m: float, margin_m: float) -> Geometry:
    """The centres of the turning circles that are clear. One may pass a zone, or go right round it."""
    areas = []
    for part in shapely.get_parts(free.simplify(0.005)):
        hit = []
        for ring in shapely.get_interior_ring(part, range(shapely.get_num_interior_rings(part))):
            grown = shapely.polygons(ring).buffer(radius_m + margin_m, 24)
            if radius_m > margin_m + 0.05 + shapely.minimum_bounding_radius(ring):
                corners = shapely.points(ring.convex_hull.simplify(0.05).exterior.coords)
                grown -= shapely.intersection_all(shapely.buffer(corners, radius_m - margin_m - 0.05))
            hit.append(grown)
        areas.append(
            shapely.polygons(part.exterior).buffer(-radius_m - margin_m, 24) - shapely.union_all(hit)
        )
    centres = shapely.union_all(areas)
    shapely.prepare(centres)
    return centres
