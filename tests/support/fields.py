"""Random fields of round zones, with a judge and searches that share no code with the routes."""

import heapq
import math
import random

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

LIMIT_M = 40
AHEAD_M, SIDE_M, TIGHTEST_M = 0.7, 0.1, 1.85


class Field:
    """`zones` are circles as X, Y and radius, with the footprint in the radius."""

    def __init__(self, zones, limit_m=LIMIT_M):
        self.zones, self.limit_m = np.array(zones, float).reshape(-1, 3), limit_m
        grown = [shapely.Point(x, y).buffer(radius, 64) for x, y, radius in self.zones]
        self.free = shapely.Point(0, 0).buffer(limit_m, 64) - shapely.union_all(grown)

    def clearance_m(self, x, y):
        x, y = np.asarray(x), np.asarray(y)
        to_zones = (
            np.hypot(x[..., None] - self.zones[:, 0], y[..., None] - self.zones[:, 1]) - self.zones[:, 2]
        )
        return np.minimum(self.limit_m - np.hypot(x, y), to_zones.min(-1, initial=math.inf))

    def guarded_m(self, poses, side, axis=None):
        """The least clearance of all that the guards look at from these poses."""
        x, y, yaw = (np.asarray(poses)[..., each, None, None] for each in range(3))
        along = np.linspace(0, AHEAD_M, 6)[:, None]
        angle = yaw + along * np.array([0, side / TIGHTEST_M / 2])
        return self.clearance_m(x + along * np.cos(angle), y + along * np.sin(angle)).min((-1, -2)).min(axis)

    def shortest_m(self, start, point):
        """Through points round each zone, with no margin. Infinite if there is no way."""
        centres, radii = self.zones[:, 0] + 1j * self.zones[:, 1], self.zones[:, 2]
        rims = (centres[:, None] + 1.01 * radii[:, None] * np.exp(1j * math.tau * np.arange(24) / 24)).ravel()
        places = np.r_[complex(*start), complex(*point), rims[self.clearance_m(rims.real, rims.imag) > 0]]
        lines = places - places[:, None]
        lengths_m = abs(lines)
        for centre, radius in zip(centres, radii, strict=True):
            share = np.clip(((centre - places[:, None]) / (lines + 1e-12)).real, 0, 1)
            lengths_m[abs(places[:, None] + share * lines - centre) < radius] = 0
        return dijkstra(lengths_m, indices=0)[1]

    def is_on_a_circle(self, poses, radius_m):
        """Whether any of the poses is."""
        x, y, yaw = np.reshape(poses, (-1, 3)).T
        centres = (x + 1j * y + np.array([[1j], [-1j]]) * radius_m * np.exp(1j * yaw)).reshape(-1, 1)
        apart = abs(abs(centres - self.zones[:, :2] @ [1, 1j]) - radius_m) - self.zones[:, 2]
        return np.hstack([apart, self.limit_m - abs(centres) - radius_m]).min(1).max() > 0.23

    def has_way_out(self, pose, radius_m, steps_m=(0.6, 0.2)):
        """Tries every row of steps that leads somewhere new. A way that it finds is a true one."""
        return any(self._leads_out(pose, radius_m, step_m) for step_m in steps_m)

    def _leads_out(self, pose, radius_m, step_m):
        poses, sides, switches, seen = np.array([pose]), np.zeros(1), np.zeros(1), set()
        while len(poses):
            if self.is_on_a_circle(poses, radius_m):
                return True
            (x, y, yaw), found = poses.T[..., None], []
            for side in (0, 1, -1):
                ahead, left, turn = np.transpose(along((0, 0, 0), side, step_m, radius_m, every_m=0.2))
                places = x + 1j * y + np.exp(1j * yaw) * (ahead + 1j * left)
                legs = np.stack([places.real, places.imag, yaw + turn], axis=-1)
                ends = np.column_stack([legs[:, -1], np.full(len(legs), side), switches + (sides != side)])
                found.append(ends[self.guarded_m(legs, side, axis=1) >= SIDE_M])
            found = np.vstack(found)
            found = found[found[:, 4].argsort(kind="stable")]  # The narrowest ways are a few long legs.
            cells = np.round(2 / step_m * np.c_[found[:, :2], found[:, 2] % math.tau * radius_m]).tolist()
            found = found[[cell not in seen and not seen.add(cell) for cell in map(tuple, cells)]]
            poses, sides, switches = found[:, :3], found[:, 3], found[:, 4]
        return False

    def has_way(self, start, point, radius_m):
        """Whether steps of 10 degrees lead there, and keep a way out. It is slow and plain."""
        needs_one = self.has_way_out(start, radius_m)
        step_m, queue, seen = min(radius_m * math.radians(10), 0.8), [(0, 0, start)], set()
        while queue and len(seen) < 30_000:
            _, so_far_m, pose = heapq.heappop(queue)
            cell = (
                round(pose[0] / step_m / 0.8),
                round(pose[1] / step_m / 0.8),
                round(pose[2] % math.tau * radius_m / step_m),
            )
            if cell in seen:
                continue
            seen.add(cell)
            if math.dist(pose[:2], point) < 0.5 and (
                not needs_one or self.has_way_out(pose, radius_m, [step_m])
            ):
                return True
            is_far = self.clearance_m(*pose[:2]) > 2
            for side in (0, 1, -1):
                poses = along(pose, side, step_m, radius_m, every_m=step_m if is_far else 0.2)
                if is_far or self.guarded_m(poses, side) >= SIDE_M:
                    guess_m = so_far_m / 2 + math.dist(poses[-1][:2], point)
                    heapq.heappush(queue, (guess_m, so_far_m + step_m, poses[-1]))
        return False


def random_field(seed, footprint_m, count=None, limit_m=LIMIT_M):
    """A field, a pose and a point, both at least 0.5 m from every edge."""
    dice = random.Random(seed)

    def place():
        distance_m, angle = limit_m * math.sqrt(dice.random()), dice.uniform(0, math.tau)
        return distance_m * math.cos(angle), distance_m * math.sin(angle)

    zones = [(*place(), footprint_m + dice.uniform(0.5, 4)) for _ in range(count or dice.randint(1, 20))]
    field = Field(zones, limit_m)
    places = (each for each in iter(place, None) if field.clearance_m(*each) > 0.5)
    return field, (*next(places), dice.uniform(-math.pi, math.pi)), next(places)


def along(pose, side, length_m, radius_m, every_m=0.1):
    """The poses on a leg, from its start to its end."""
    (x, y, yaw), count, poses = pose, max(1, math.ceil(length_m / every_m)), []
    for run_m in (length_m * index / count for index in range(count + 1)):
        turn = side * run_m / radius_m
        chord_m = 2 * radius_m * math.sin(abs(turn) / 2) if side else run_m
        poses.append(
            (x + chord_m * math.cos(yaw + turn / 2), y + chord_m * math.sin(yaw + turn / 2), yaw + turn)
        )
    return poses


def driven(field, pose, legs, radius_m):
    """The poses of a route, and the least clearance that the guards see on it."""
    poses, least_m = [pose], math.inf
    for leg in legs:
        on_leg = along(poses[-1], leg.side, leg.length_m, radius_m)
        poses, least_m = poses + on_leg, min(least_m, field.guarded_m(on_leg, leg.side))
    return poses, least_m


def walked(field, start, points):
    """The same for straight lines."""
    poses, least_m = [(*start, 0)], math.inf
    for x, y in points:
        at_x, at_y, _ = poses[-1]
        on_leg = along((at_x, at_y, math.atan2(y - at_y, x - at_x)), 0, math.hypot(x - at_x, y - at_y), 1)
        poses, least_m = poses + on_leg, min(least_m, field.guarded_m(on_leg, 0))
    return poses, least_m


def followed(plan, pose, radius_m, seed):
    """Drives the first leg of `plan(pose)` a little wrongly, until none is left. Gives the pose and path."""
    dice, path_m = random.Random(seed), 0
    for _ in range(40):
        if not (legs := plan(pose)):
            return pose, path_m
        true_m = radius_m * dice.uniform(0.97, 1.05)
        length_m = (math.radians(legs[0].angle_deg) * true_m or legs[0].length_m) + dice.uniform(0, 0.08)
        pose, path_m = along(pose, legs[0].side, length_m, true_m)[-1], path_m + length_m
    raise AssertionError(f"It does not arrive, and is at {pose}")
