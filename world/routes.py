"""Routes of straight lines, for a base that turns in place."""

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from curiosity_bt.world.routes_space import (
    Array,
    Geometry,
    NoRouteError,
    Point,
    Space,
    coordinates,
    cut,
    holds,
    places_of,
    round_about,
)

_LEG_COST_M = 0.5
_SAMPLE_M = 0.3
_MOST_CORNERS = 70


def find_polyline(space: Space, start: Point, point: Point, *, within_m: float = 0.5) -> list[Point]:
    """The points to drive to, one after another. Raises `NoRouteError`.

    The shortest way decides on which side each zone is passed. The cheapest way near it then gains clearance.
    A base that is too near an edge, or past it, first takes the shortest way back.
    """
    here, there = complex(*start), complex(*point)
    region = space.region(here, there, within_m)
    if abs(there - here) <= within_m and space.free.intersects(shapely.Point(start)):
        return []
    first = _nearest(region, here)
    shortest = _shortest(region, np.array([first, _nearest(region, there)]))
    round_it = there + 0.85 * within_m * round_about(16)
    round_it = round_it[holds(region, round_it)]
    roomiest = sorted(
        round_it, key=lambda place: -region.boundary.distance(shapely.Point(place.real, place.imag))
    )
    for last, most in [
        (shortest[-1], _MOST_CORNERS),
        *((place, 2 * _MOST_CORNERS) for place in roomiest[:1]),
    ]:
        if len(way := _cheapest(space, region, np.r_[first, last, _corners_near(space, shortest, most)])):
            return [(float(place.real), float(place.imag)) for place in way[int(first == here) :]]
    raise NoRouteError("the way there leaves no room to stop")


def _nearest(region: Geometry, place: complex) -> complex:
    """The place itself, or the nearest one that is just inside."""
    near = complex(places_of(shapely.shortest_line(region, shapely.Point(place.real, place.imag)))[0])
    return place if near == place else near + 1e-3 * (near - place) / abs(near - place)


def _shortest(region: Geometry, ends: Array) -> Array:
    """By the visibility graph. Only a line that grazes the corners at both its ends can be part of it."""
    if region.covers(_lines(ends[0], ends[1])):
        return ends
    places, before, after = np.hstack([np.array([ends, [0, 0], [0, 0]]), _corners(region)])
    a, b = np.triu_indices(len(places), 1)
    for _ in range(2):
        across = (places[b] - places[a]).conj()
        grazes = (across * before[a]).imag * (across * after[a]).imag >= -1e-9
        a, b = b[grazes], a[grazes]
    is_clear = shapely.covers(region, _lines(places[a], places[b]))
    a, b = np.r_[a[is_clear], b[is_clear]], np.r_[b[is_clear], a[is_clear]]
    if not len(way := _search(places, a, b, abs(places[b] - places[a]))):
        raise NoRouteError("the point is cut off")
    return way


def _corners(area: Geometry) -> Array:
    """The corners that stick out into the area, and from each the sides to its two neighbours."""
    found = [np.empty((3, 0), complex)]
    for part in shapely.get_parts(area):
        for index, ring in enumerate(shapely.get_rings(part)):
            places = places_of(ring)[:-1][:: 1 if ring.is_ccw == (index == 0) else -1]
            before, after = np.roll(places, 1) - places, np.roll(places, -1) - places
            found.append(np.array([places, before, after])[:, (before.conj() * after).imag > 0])
    return np.hstack(found)


def _corners_near(space: Space, way: Array, most: int) -> Array:
    """The way's own corners, and about `most` that have more room. Some are round its ends."""
    reach_m = 2 * space.clearance_m + space.ahead_m
    near = shapely.linestrings(coordinates(way)).buffer(reach_m)
    shapely.prepare(near)
    places = np.hstack([_corners(area)[0] for area in (*space.roomy, space.inset(1.6 * space.clearance_m))])
    places = places[holds(near, places)]
    about = (way[[0, -1], None] + reach_m * round_about(most // 6))[space.cost_per_m(way[[0, -1]]) > 1]
    behind = way[-1] + reach_m * round_about(most // 12)
    return np.hstack([way[1:-1], places[:: len(places) // most + 1], about.ravel(), behind])


def _cheapest(space: Space, region: Geometry, places: Array) -> Array:
    a, b = np.triu_indices(len(places), 1)
    usable = shapely.covers(region, _lines(places[a], places[b])) & (places[a] != places[b])
    a, b = a[usable], b[usable]
    lengths_m = abs(places[b] - places[a])
    headings = (places[b] - places[a]) / np.maximum(lengths_m, 1e-12)
    whose, from_m, piece_m = cut(lengths_m, max(_SAMPLE_M, lengths_m.max(initial=0) / 300))
    rates = space.cost_per_m(places[a][whose] + headings[whose] * (from_m + piece_m / 2))
    costs = _LEG_COST_M + np.bincount(whose, rates * piece_m, len(a))
    a, b, headings, costs = np.r_[a, b], np.r_[b, a], np.r_[headings, -headings], np.r_[costs, costs]
    can_stop = shapely.covers(region, _lines(places[b], places[b] + space.ahead_m * headings))
    return _search(places, a[can_stop], b[can_stop], costs[can_stop])


def _lines(starts: Array, ends: Array) -> Geometry:
    return shapely.linestrings(coordinates(np.stack([starts, ends], axis=-1)))


def _search(places: Array, a: Array, b: Array, costs: Array) -> Array:
    """The places on the cheapest way from the first to the second. Empty if there is none."""
    graph = csr_array((costs, (a.astype(np.int32), b.astype(np.int32))), shape=(len(places),) * 2)
    _, previous = dijkstra(graph, indices=0, return_predecessors=True)
    way = [1]
    while way[-1] > 0:
        way.append(previous[way[-1]])
    return places[way[::-1]] if way[-1] == 0 else places[:0]
