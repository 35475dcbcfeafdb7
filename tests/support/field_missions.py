"""Whole missions in a random field, on the embedded rover."""

import json
import random

from support.fields import random_field
from support.missions import Flight, do

FOOTPRINTS_M = {"curiosity": 1.9, "diff_drive": 0.13}
RADIUS_M = 3.7
STOWED = "sim.start_mast=stowed"


def fly(field, pose, profile, *choices, seed, sets=()):
    """Gives the mission, and the least clearance of the true footprint. The rover starts at `pose`.

    The travel limit lies round the start, so a keep-in zone stands for the field's.
    """
    footprint_m = FOOTPRINTS_M[profile]
    guards = {
        f"zone{index}": {"keep_out": {"x_m": x_m, "y_m": y_m, "radius_m": radius_m - footprint_m}}
        for index, (x_m, y_m, radius_m) in enumerate(field.zones.tolist())
    }
    guards["yard"] = {"keep_in": {"x_m": 0, "y_m": 0, "radius_m": field.limit_m + footprint_m}}
    start = dict(zip(("start_x_m", "start_y_m", "start_yaw_rad"), pose, strict=True))
    sets = [
        f"robot.profile={profile}",
        f"guards={json.dumps(guards)}",
        f"sim={json.dumps(start)}",
        f"limits.radius_m={3 * field.limit_m}",
        *sets,
    ]
    flight = Flight(*choices, sets=sets, seed=seed, ticks=False)
    body, track = flight.rover.body, []
    while flight.mission.summary is None:
        flight.step()
        track.append((body.x_m, body.y_m))
    return flight, field.clearance_m(*zip(*track, strict=True)).min()


def random_motion(dice, start):
    return dice.choice(
        [
            *[do("drive", distance_m=round(dice.uniform(0.1, 10), 1))] * 3,
            *[do("turn", direction=dice.choice(["left", "right"]), angle_deg=dice.randint(1, 120))] * 3,
            do("go_to", x_m=start[0] + dice.uniform(-10, 10), y_m=start[1] + dice.uniform(-10, 10)),
        ]
    )


def wander(seed, choices_seed=None):
    """Curiosity makes five random motions among 5 zones in a yard of 20 m radius.

    Gives the field, the first and the last pose, and the least clearance.
    """
    field, pose, _ = random_field(seed, 1.9, count=5, limit_m=20)
    dice = random.Random(choices_seed or seed)
    choices = [random_motion(dice, pose) for _ in range(5)]
    flight, least_m = fly(field, pose, "curiosity", *choices, seed=seed, sets=[STOWED])
    body = flight.rover.body
    return field, pose, (body.x_m, body.y_m, body.yaw_rad), least_m
