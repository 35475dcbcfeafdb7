"""Where a base may go that drives only forwards, straight or on arcs, and whether it has a way out."""

import itertools
import math

import numpy as np
import shapely

from curiosity_bt.world.disc import FINE_M, SPARE_M
from curiosity_bt.world.routes_dubins import SIDES, STRAIGHT, Leg, advanced, as_array, cells_of
from curiosity_bt.world.routes_space import LEAST_M, Array, Geometry, Space, coordinates, cut, holds

STEP_RAD = math.radians(15)
AMPLE_M, SAFE_M = 0.25, 0.17
MARGINS_M = (AMPLE_M, SAFE_M, LEAST_M, 0.11, 0.1, 0.08, 0.04)
"""How wide a way out can be, as the least room that it leaves beside the footprint.

The guards want 0.1 m. A way that seems to leave a little less is still the rover's best chance.
"""
_PIECE_M = 1.0
_EXACT_M = 0.002
_MOST_STEPS = 100  # A corridor may be long. In a dead end the search dies out sooner.
_MOST_CELLS = 50_000
_WIDEST, _HARDEST = 40, 160  # How many ways out are followed at once from a pose: at first, and before a no.


class Arcs:
    """Legs that stay `margin_m` from the edges. Making one takes some tens of milliseconds, so keep it.

    In a turn the guards look both straight on and along an arc of `tightest_m` radius.
    """

    def __init__(self, space: Space, radius_m: float, tightest_m: float, margin_m: float = LEAST_M) -> None:
        self.space, self.radius_m, self.step_m = space, radius_m, radius_m * STEP_RAD
        self.margin_m, self._tightest_m, self._others = margin_m, tightest_m, {margin_m: self}
        ahead_m = space.ahead_m
        self._inner_tip = ahead_m * np.exp(1j * SIDES * ahead_m / tightest_m / 2)  # By side.
        outline = space.free.simplify(_EXACT_M)
        self.allowed, self._edges = outline.buffer(-margin_m), outline.boundary
        shapely.prepare(self.allowed)
        self._far = space.inset(_PIECE_M / 2 + max(ahead_m + margin_m + 0.02, space.clearance_m))
        swing_m = max(abs(abs(tip - 1j * radius_m) - radius_m) for tip in self._inner_tip[:2])
        self._centres = _centres(outline, radius_m, margin_m + swing_m)

    def leaving(self, margin_m: float) -> "Arcs":
        """The same with another margin. It is made once."""
        if margin_m not in self._others:
            self._others[margin_m] = Arcs(self.space, self.radius_m, self._tightest_m, margin_m)
            self._others[margin_m]._others = self._others
        return self._others[margin_m]

    def has_way_out(self, pose: tuple[float, float, float]) -> bool:
        """Whether it can reach a full turning circle, and so drive on for ever."""
        return self._has_one(as_array(pose))

    def room_m(self, pose: tuple[float, float, float], side: int, most_m: float) -> float:
        """How much of `most_m` it may go, straight or to that side, and still have a way out."""
        start = as_array(pose)
        if side != STRAIGHT and holds(self._centres, start[0] + 1j * side * self.radius_m * start[1]):
            return most_m

        def keeps_one(length_m: float, *, looks_hard: bool = False) -> bool:
            if self.costs(start[None], np.array([side]), np.array([length_m + SPARE_M]))[0] == math.inf:
                return False
            ends = advanced(start, side, length_m + np.array([SPARE_M, SPARE_M / 4]), self.radius_m)
            return all(map(self._has_one, ends) if looks_hard else self.have_ways_out(ends))

        if keeps_one(most_m):
            return most_m
        low_m, high_m = min(FINE_M, most_m), most_m
        if not keeps_one(low_m, looks_hard=True):
            return 0.0
        while high_m - low_m > FINE_M:
            middle_m = (low_m + high_m) / 2
            low_m, high_m = (middle_m, high_m) if keeps_one(middle_m) else (low_m, middle_m)
        return low_m

    def blocked(self, legs: list[Leg]) -> list[Leg]:
        """Those of the legs that come too near an edge."""
        sides, lengths_m = np.array([leg.side for leg in legs]), np.array([leg.length_m for leg in legs])
        starts = advanced(np.array([as_array(leg.end) for leg in legs]), sides, -lengths_m, self.radius_m)
        return list(itertools.compress(legs, self.costs(starts, sides, lengths_m) == math.inf))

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

    def _has_one(self, pose: Array) -> bool:
        if any(self.have_ways_out(pose[None], widest)[0] for widest in (_WIDEST, _HARDEST)):
            return True
        return self.margin_m == MARGINS_M[-1] and not self._centres.is_empty and self._floods_out(pose)

    def _floods_out(self, pose: Array) -> bool:
        """Goes everywhere, coarsely. That finds a small gap far away, which a spread of legs may miss."""
        poses, step_m, seen = pose[None], self.step_m / 2, set[complex]()
        while len(poses) and len(seen) < _MOST_CELLS:
            starts, sides = poses.repeat(len(SIDES), axis=0), np.tile(SIDES, len(poses))
            is_clear = self.costs(starts, sides, np.full(len(sides), step_m)) < math.inf
            poses = advanced(starts, sides, step_m, self.radius_m)[is_clear]
            if self._circles(poses).any():
                return True
            cells = {cell: index for index, cell in enumerate(cells_of(poses, step_m, self.radius_m))}
            poses = poses[[index for cell, index in cells.items() if cell not in seen]]
            seen.update(cells)
        return False

    def _are_clear(self, middles: Array, sides: Array, lengths_m: Array) -> Array:
        """By the outline of all that the guards look at on the way. Near an edge, it may only lead away."""
        poses = advanced(middles[:, None], sides[:, None], lengths_m[:, None] * [-0.5, 0, 0.5], self.radius_m)
        places, headings = poses[..., 0], poses[..., 1]
        bulge_m = sides * lengths_m**2 / (32 * self.radius_m)  # Of the arc, between two of those poses.
        outer = places + headings * (self.space.ahead_m - 1j * bulge_m[:, None])
        inner = places + headings * self._inner_tip[sides, None]
        outline = np.hstack([places[:, :1], outer, places[:, 2:], inner[:, ::-1], places[:, :1]])
        lines = shapely.linestrings(coordinates(outline))
        are_clear: Array = shapely.contains_properly(self.allowed, lines)
        blocked = np.flatnonzero(~are_clear)
        blocked = blocked[~holds(self.allowed, places[blocked, 0])]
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
    for part in shapely.get_parts(free):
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
