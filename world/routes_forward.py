"""Routes of straight legs and arcs, for a base that drives only forwards.

A search in short steps goes back from the point, until three legs can join the start to it. It expands many
poses at once, since numpy is slow only per call. Its steps are then replaced by as few long legs as pay.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
import shapely

from curiosity_bt.world.arcs import MARGINS_M, SAFE_M, Arcs
from curiosity_bt.world.disc import BOXED_IN, SPARE_M
from curiosity_bt.world.routes_dubins import (
    LEFT,
    NOTHING_M,
    RIGHT,
    SIDES,
    STRAIGHT,
    WORDS,
    Leg,
    advanced,
    as_array,
    as_pose,
    cells_of,
    connections,
    poses_of,
)
from curiosity_bt.world.routes_space import LEAST_M, Array, NoRouteError, Point, cut, holds, round_about

_LEG_COST_M = 2.0
_LEAST_TURN_RAD = math.radians(2)
_BATCH = 200
_MOST_BATCHES = 140
_BOXED_IN_BATCHES = 30  # With no way out as wide as a route, it finds one soon or never.
_BETTERING_BATCHES = 12
_GREED = 1.3
_JOINS = 12
_MOST_STOPS = 20
_PROOF_M = 0.5
Legs = list[tuple[int, float]]


def find_legs(
    arcs: Arcs,
    pose: tuple[float, float, float],
    point: Point,
    *,
    within_m: float = 0.5,
    heading_rad: float | None = None,
    within_rad: float = math.radians(10),
) -> list[Leg]:
    """The legs to the point, or none if it is there. A way out is kept. Raises `NoRouteError`."""
    start, there = as_array(pose), complex(*point)
    if not arcs.space.free.intersects(shapely.Point(pose[:2])):
        raise NoRouteError("the rover is in a forbidden place")
    arcs.space.region(start[0], there, within_m)
    goal = _Goal(arcs, there, within_m, heading_rad, within_rad)
    if goal.misses(start) <= 1:
        return []
    is_free = arcs.leaving(LEAST_M).has_way_out(pose)
    narrower = (arcs.leaving(each) for each in reversed(MARGINS_M) if each < LEAST_M)
    has_way_out = is_free or any(each.has_way_out(pose) for each in narrower)
    ends, costs, last_m = goal.run_ins(start, needs_way_out=has_way_out)
    batches = iter(range(_MOST_BATCHES if is_free else _BOXED_IN_BATCHES))

    def route(arcs: Arcs) -> list[Leg] | None:
        for step_m in arcs.step_m / np.array([1, 2, 4]):  # A search that dies out was too coarse.
            if found := _search(arcs, start, ends, costs, step_m, batches):
                return _as_legs(start, _shortened(arcs, start, *found, ends, costs, last_m), arcs.radius_m)
        return None

    if (legs := route(arcs)) is None:
        raise NoRouteError("no way there has room to turn and a way out" if has_way_out else BOXED_IN)
    if not has_way_out or _keeps_a_way_out(safe := arcs.leaving(SAFE_M), legs):
        return legs
    if wider := route(safe):  # A leg may stray by some centimetres.
        return wider
    if not safe.has_way_out(pose) and _keeps_a_way_out(arcs, legs):  # It is in a tight spot already.
        return legs
    raise NoRouteError("the way there is so tight that it leaves no way out")


def _keeps_a_way_out(arcs: Arcs, legs: list[Leg]) -> bool:
    """The rest of the route is one, unless it is so tight that the least error would close it."""
    if not (tight := arcs.leaving(SAFE_M).blocked(legs)):
        return True
    legs = legs[: legs.index(tight[-1]) + 1]
    whose, back_m, _ = cut(np.array([leg.length_m for leg in legs]), _PROOF_M)
    ends, sides = np.array([as_array(leg.end) for leg in legs]), np.array([leg.side for leg in legs])
    poses = advanced(ends[whose], sides[whose], -back_m, arcs.radius_m)
    return all(arcs.have_ways_out(pose[None])[0] for pose in poses[~arcs.have_ways_out(poses, widest=8)])


class _Goal:
    def __init__(
        self, arcs: Arcs, place: complex, within_m: float, heading_rad: float | None, within_rad: float
    ) -> None:
        self._arcs, self._place, self._within_m = arcs, place, within_m
        self._heading_rad, self._within_rad = heading_rad, within_rad

    def misses(self, poses: Array) -> Array:
        """As shares of the tolerance."""
        off_rad = (
            0.0 if self._heading_rad is None else np.angle(poses[..., 1] / np.exp(1j * self._heading_rad))
        )
        off_m = abs(poses[..., 0] - self._place)
        misses: Array = np.maximum(off_m / self._within_m, abs(off_rad) / self._within_rad)
        return misses

    def run_ins(self, start: Array, *, needs_way_out: bool) -> tuple[Array, Array, Array]:
        """The poses from which a last straight leg arrives, their costs, and the lengths of those legs.

        Such a leg and a small miss are worth a detour: they leave room for a turn that comes out wider.
        """
        arcs, ends = self._arcs, np.vstack([self._all_round(), self._in_two_legs(start)])
        ends = np.unique(ends, axis=0)
        ends = ends[(self.misses(ends) < 0.95) & holds(arcs.allowed, ends[:, 0])]
        if needs_way_out and len(ends):
            ends = ends[
                arcs.costs(ends, np.full(len(ends), STRAIGHT), np.full(len(ends), SPARE_M)) < math.inf
            ]
            # The way out must be easy to find, and must not hang on an exact arrival.
            for past_m, off_rad in ((SPARE_M, 0), (0, _LEAST_TURN_RAD), (0, -_LEAST_TURN_RAD)):
                inexact = poses_of(ends[:, 0] + past_m * ends[:, 1], ends[:, 1] * np.exp(1j * off_rad))
                ends = ends[arcs.have_ways_out(inexact, widest=8)]
            if not len(ends):
                raise NoRouteError("the rover would have no way out from there")
        last_m = np.repeat([0.0, 0.3 * arcs.radius_m, 0.8 * arcs.radius_m], len(ends))
        ends = np.tile(ends, (3, 1))
        poses = advanced(ends, STRAIGHT, -last_m, arcs.radius_m)
        costs = arcs.costs(poses, np.full(len(poses), STRAIGHT), last_m) + 4 * self.misses(ends) ** 2
        costs += 2.5 * (last_m.max(initial=0) - last_m) + _LEG_COST_M * (last_m == 0)
        return poses[costs < math.inf], costs[costs < math.inf], last_m[costs < math.inf]

    def _headings(self) -> Array:
        if self._heading_rad is None:
            return round_about(24)
        shares = np.array([0, -0.4, 0.4, -0.9, 0.9])
        headings: Array = np.exp(1j * (self._heading_rad + self._within_rad * shares))
        return headings

    def _all_round(self) -> Array:
        """On each heading: the point itself, and poses to its sides, before it and past it."""
        more = [] if self._heading_rad is None else [0.9, 0.45j, -0.45j]
        offsets = self._within_m * np.array([0, 0.9j, -0.9j, -0.9, *more])
        headings = self._headings()[:, None]
        return poses_of(self._place + offsets * headings, headings).reshape(-1, 2)

    def _in_two_legs(self, start: Array) -> Array:
        """The nearest that one leg comes, and an arc and a line in either order, as late in a route."""
        radius_m, found = self._arcs.radius_m, []
        for side in (LEFT, RIGHT):
            turned = advanced(start, side, np.radians(np.arange(0, 360, 0.25)) * radius_m, radius_m)
            for along in (turned[:, 1], np.full(len(turned), start[1])):
                line_m = np.maximum(0, ((self._place - turned[:, 0]) / along).real)
                ends = poses_of(turned[:, 0] + line_m * along, turned[:, 1])
                found += [ends[0], ends[self.misses(ends).argmin()]]
            found.append(turned[self.misses(turned).argmin()])
        return np.array(found)


def _joins(arcs: Arcs, starts: Array, words: Array, lengths_m: Array) -> Array:
    """The costs of ways of three legs. A turn that is too small to drive well costs more."""
    are_slight = (words != STRAIGHT) & (lengths_m > 0) & (lengths_m < _LEAST_TURN_RAD * arcs.radius_m)
    costs: Array = _LEG_COST_M * are_slight.sum(1)
    for sides, length_m in zip(words.T, lengths_m.T, strict=True):
        is_open = costs < math.inf
        costs[is_open] += arcs.costs(starts[is_open], sides[is_open], length_m[is_open])
        starts = advanced(starts, sides, length_m, arcs.radius_m)
    return costs


def _search(
    arcs: Arcs, start: Array, ends: Array, end_costs: Array, step_m: float, batches: Iterator[int]
) -> tuple[Array, Legs] | None:
    """Hybrid A*. Gives the poses and steps from where the start can join them to one of `ends`."""
    size = len(ends) + 3 * _BATCH * _MOST_BATCHES
    poses, costs, guesses = np.zeros((size, 2), complex), np.zeros(size), np.full(size, math.inf)
    nexts, sides = np.zeros(size, int), np.zeros(size, int)
    new = ends, end_costs, np.full(len(ends), -1), np.full(len(ends), STRAIGHT)
    count, best, best_cost, bettering = 0, -1, math.inf, 0
    seen: set[complex] = set()
    for _ in batches:
        added = np.arange(count, count := count + len(new[0]))
        poses[added], costs[added], nexts[added], sides[added] = new
        ways_m = connections(start, poses[added], arcs.radius_m)
        rest_m = ways_m.sum(2) + _LEG_COST_M * (ways_m > 0).sum(2)
        guesses[added] = costs[added] + _GREED * rest_m.min(1)
        totals = (costs[added, None] + rest_m).ravel()
        tried = np.r_[_least(totals, _JOINS), _least(rest_m.ravel(), _JOINS)]
        each, word = np.divmod(tried[totals[tried] < best_cost], len(WORDS))
        if len(each):
            joined = _joins(arcs, np.tile(start, (len(each), 1)), WORDS[word], ways_m[each, word])
            joined += costs[added[each]] + _LEG_COST_M * (ways_m[each, word] > 0).sum(1)
            if joined.min() < best_cost:
                best, best_cost = added[each[joined.argmin()]], joined.min()
        bettering += best >= 0
        batch = np.flatnonzero(guesses[:count] < _GREED * best_cost)
        if not len(batch) or bettering > _BETTERING_BATCHES:
            break
        batch = batch[_least(guesses[batch], 3 * _BATCH)]
        fresh = []
        cells = cells_of(poses[batch], step_m, arcs.radius_m)
        for index, cell in zip(batch.tolist(), cells, strict=True):
            guesses[index] = math.inf
            if cell not in seen or nexts[index] < 0:
                seen.add(cell)
                fresh.append(index)
                if len(fresh) == _BATCH:
                    break
        after, side = np.repeat(np.array(fresh, int), 3), np.tile(SIDES, len(fresh))
        before = advanced(poses[after], side, -step_m, arcs.radius_m)
        if holds(arcs.allowed, start[0]):  # Then no way leads nearer to an edge than is allowed.
            after, side, before = (each[holds(arcs.allowed, before[:, 0])] for each in (after, side, before))
        cost = costs[after] + arcs.costs(before, side, np.full(len(side), step_m))
        cost += _LEG_COST_M / 4 * (side != sides[after])
        new = before[cost < math.inf], cost[cost < math.inf], after[cost < math.inf], side[cost < math.inf]
    if best < 0:
        return None
    way = [best]
    while nexts[way[-1]] >= 0:
        way.append(nexts[way[-1]])
    return poses[way], [(int(sides[index]), step_m) for index in way[:-1]]


def _least(values: Array, count: int) -> Array:
    """The indices of that many, in order. The others are not sorted."""
    few = np.flatnonzero(values <= (np.partition(values, count)[count] if count < len(values) else math.inf))
    return few[values[few].argsort(kind="stable")[:count]]


def _shortened(
    arcs: Arcs, start: Array, way: Array, steps: Legs, ends: Array, end_costs: Array, last_m: Array
) -> Legs:
    """The cheapest legs from the start, through some poses of the way, to one of the ends."""
    stops = np.unique(np.linspace(0, len(way) - 1, _MOST_STOPS).round().astype(int))
    poses, count = np.vstack([start, way[stops], ends]), len(stops) + 1
    a, b = np.triu_indices(count, 1)
    to_ends_m = connections(poses[:count, None], ends, arcs.radius_m)
    guesses = (to_ends_m.sum(3) + _LEG_COST_M * (to_ends_m > 0).sum(3)).min(2) + end_costs
    likely = guesses.argsort(1, kind="stable")[:, :8]
    own = np.flatnonzero((ends == way[-1]).all(1))
    a, b = np.r_[a, np.arange(count).repeat(likely.shape[1])], np.r_[b, count + likely.ravel()]
    ways_m = connections(poses[a], poses[b], arcs.radius_m)
    totals_m = ways_m.sum(2)
    detour_m = np.where(b == 1, math.inf, arcs.radius_m)  # The join that the search found may be any word.
    each, word = np.nonzero(totals_m < (totals_m.min(1) + detour_m)[:, None])
    costs = _joins(arcs, poses[a[each]], WORDS[word], ways_m[each, word])

    edges: list[tuple[int, int, float, Legs]] = [
        (int(a[i]), int(b[i]), float(cost), list(zip(WORDS[w].tolist(), ways_m[i, w].tolist(), strict=True)))
        for i, w, cost in zip(each, word, costs, strict=True)
        if cost < math.inf
    ]
    step_costs = arcs.costs(way[:-1], np.array([s for s, _ in steps], int), np.array([m for _, m in steps]))
    for index, (i, j) in enumerate(itertools.pairwise(stops.tolist()), 1):
        edges.append((index, index + 1, step_costs[i:j].sum(), steps[i:j]))
    edges += [(count - 1, count + int(end), 0.0, []) for end in own]
    edges += [
        (end, len(poses), end_costs[end - count], [(STRAIGHT, last_m[end - count])])
        for end in sorted({edge[1] for edge in edges if edge[1] >= count})
    ]
    # Every edge leads to a higher number. A pose is kept once for each side by which it is reached.
    best: dict[int, dict[int, tuple[float, Legs]]] = {0: {STRAIGHT: (0.0, [])}}
    for source, target, cost, legs in sorted(edges, key=lambda edge: edge[0]):
        for cost_before, before in best.get(source, {}).values():
            merged = _merged(before, legs)
            total = cost_before + cost + _LEG_COST_M * (len(merged) - len(before))
            side, known = merged[-1][0] if merged else STRAIGHT, best.setdefault(target, {})
            if side not in known or total < known[side][0]:
                known[side] = total, merged
    return min(best[len(poses)].values())[1]


def _merged(before: Legs, after: Legs) -> Legs:
    legs = list(before)
    for side, length_m in after:
        if length_m >= NOTHING_M:
            legs.append((side, length_m + (legs.pop()[1] if legs and legs[-1][0] == side else 0)))
    return legs


def _as_legs(pose: Array, legs: Legs, radius_m: float) -> list[Leg]:
    route = []
    for side, length_m in legs:
        pose = advanced(pose, side, length_m, radius_m)
        route.append(Leg(side, float(length_m), abs(side) * math.degrees(length_m / radius_m), as_pose(pose)))
    return route
