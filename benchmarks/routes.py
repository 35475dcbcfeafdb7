"""Routes in random fields: their CPU time, their length, and how often a slow search finds one that we miss.

`python -m benchmarks.routes 1000` takes that many fields.
"""

import math
import statistics
import sys
import time

import numpy as np
import shapely

from benchmarks import Figure
from curiosity_bt.world.arcs import Arcs
from curiosity_bt.world.routes import find_polyline
from curiosity_bt.world.routes_forward import find_legs
from curiosity_bt.world.routes_space import NoRouteError, Space
from support.fields import SIDE_M, TIGHTEST_M, driven, random_field, walked

RADIUS_M = 3.7


def measure(fields=1000):
    yield from polylines(fields)
    yield from legs(fields)


def field_of(seed, footprint_m):
    """Every other one has 20 zones."""
    return random_field(seed, footprint_m, count=20 if seed % 2 else None)


def polylines(fields):
    times_s, ratios, missed, refused = [], [], 0, 0
    for seed in range(fields):
        field, (*start, _), point = field_of(seed, 0.2)
        shortest_m, began_s = field.shortest_m(start, point), time.process_time()
        try:
            points = find_polyline(Space(field.free), start, point)
        except NoRouteError:
            missed += shortest_m < math.inf
            continue
        times_s.append(time.process_time() - began_s)
        if points:
            refused += walked(field, start, points)[1] < SIDE_M
            ratios.append(shapely.LineString([start, *points]).length / shortest_m)
    yield Figure(f"polyline: slowest of {fields} fields", max(times_s), "s", 0.2)
    yield Figure("polyline: mean length against the shortest", statistics.mean(ratios), "x", 1.1)
    yield Figure("polyline: ways missed", 100 * missed / (missed + len(times_s)), "%", 1)
    yield Figure("polyline: routes that a guard would refuse", refused, "", 0)


def legs(fields):
    times_s, asked_s, counts, missed, refused, stranded = [], [], [], 0, 0, 0
    for seed in range(fields):
        field, pose, point = field_of(seed, 1.9)
        began_s = time.process_time()
        arcs = Arcs(Space(field.free), RADIUS_M, TIGHTEST_M)
        try:
            route = find_legs(arcs, pose, point)
        except NoRouteError:
            route = None
        times_s.append(time.process_time() - began_s)
        if route is None:
            missed += field.has_way(pose, point, RADIUS_M)
            continue
        poses, least_m = driven(field, pose, route, RADIUS_M)
        counts.append(len(route))
        refused += least_m < SIDE_M
        answers = []
        for each in [*poses[::10], poses[-1]]:
            began_s = time.process_time()
            answers.append(arcs.has_way_out(each))
            asked_s.append(time.process_time() - began_s)
        stranded += answers[0] and not all(answers)
    yield Figure(f"arcs: slowest of {fields} fields", max(times_s), "s", 1)
    yield Figure("arcs: legs in a route, on average", statistics.mean(counts), "")
    yield Figure("arcs: ways missed", 100 * missed / (missed + len(counts)), "%", 1)
    yield Figure("arcs: routes that a guard would refuse", refused, "", 0)
    yield Figure("arcs: routes on which a way out is lost from sight", stranded, "", 0)
    yield Figure("way out: median answer along those routes", 1e3 * np.median(asked_s), "ms", 0.1)
    yield Figure("way out: 99th percentile", 1e3 * np.percentile(asked_s, 99), "ms", 10)


if __name__ == "__main__":
    print(*measure(int(sys.argv[1])), sep="\n")
