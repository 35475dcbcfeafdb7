"""Poses and legs of a base that drives only forwards, and the ways of three legs between two poses."""

import math
from typing import NamedTuple

import numpy as np

from curiosity_bt.world.routes_space import Array

LEFT, STRAIGHT, RIGHT = 1, 0, -1
SIDES = np.array([STRAIGHT, LEFT, RIGHT])
WORDS = np.array([(1, 0, 1), (-1, 0, -1), (1, 0, -1), (-1, 0, 1), (0, 1, 0), (0, -1, 0)])
"""The sides of the three legs: Dubins' four ways with a straight middle, and one arc between two lines."""
NOTHING_M = 1e-4


class Pose(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float


class Leg(NamedTuple):
    side: int
    """`LEFT`, `STRAIGHT` or `RIGHT`."""
    length_m: float
    angle_deg: float
    """How far it turns, or 0."""
    end: Pose


def as_array(pose: tuple[float, float, float]) -> Array:
    """An array of poses has a place and a heading on its last axis."""
    return np.array([complex(pose[0], pose[1]), np.exp(1j * pose[2])])


def as_pose(pose: Array) -> Pose:
    return Pose(float(pose[0].real), float(pose[0].imag), float(np.angle(pose[1])))


def poses_of(places: Array, headings: Array) -> Array:
    return np.stack(np.broadcast_arrays(places, headings), axis=-1)


def advanced(poses: Array, sides: Array | int, lengths_m: Array | float, radius_m: float) -> Array:
    """Where legs end. With a negative length, where they began."""
    turn = np.exp(1j * sides * lengths_m / radius_m)
    moved = np.where(sides == STRAIGHT, lengths_m, 1j * sides * radius_m * (1 - turn))
    return poses_of(poses[..., 0] + poses[..., 1] * moved, poses[..., 1] * turn)


def cells_of(poses: Array, step_m: float, radius_m: float) -> list[complex]:
    """A search in steps of that length takes the poses of one cell for the same."""
    turn = np.round(np.angle(poses[:, 1]) * radius_m / step_m)
    cells: list[complex] = (np.round(poses[:, 0] / (0.8 * step_m)) + turn / 1024).tolist()
    return cells


def connections(starts: Array, ends: Array, radius_m: float) -> Array:
    """For each pair of poses and each of `WORDS`, the three lengths. They are infinite if it cannot be."""
    place = ((ends[..., 0] - starts[..., 0]) / starts[..., 1])[..., None]
    heading = (ends[..., 1] / starts[..., 1])[..., None]
    yaw_rad, first, last, middle = np.angle(heading), WORDS[:4, 0], WORDS[:4, 2], WORDS[4:, 1]

    def arc_m(angle_rad: Array) -> Array:
        return radius_m * ((angle_rad + 1e-6) % math.tau - 1e-6)

    with np.errstate(invalid="ignore", divide="ignore"):
        between, aside_m = place + 1j * radius_m * (last * heading - first), (last - first) * radius_m
        line_m = np.sqrt(abs(between) ** 2 - aside_m**2 + 1e-12)
        line_rad = np.angle(between) - np.arctan2(aside_m, line_m)
        dubins = np.stack([arc_m(first * line_rad), line_m, arc_m(last * (yaw_rad - line_rad))], axis=-1)
        rest = place - 1j * middle * radius_m * (1 - heading)
        after_m = rest.imag / heading.imag
        bends = np.stack([rest.real - after_m * heading.real, arc_m(middle * yaw_rad), after_m], axis=-1)
    # Lines that are all but parallel meet absurdly far away.
    bends[bends > 2 * abs(place[..., None]) + 2 * math.tau * radius_m] = np.inf
    lengths_m = np.concatenate([dubins, bends], axis=-2)
    return np.where(lengths_m > -NOTHING_M, np.where(lengths_m < NOTHING_M, 0, lengths_m), np.inf)
