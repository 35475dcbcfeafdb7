"""Whole missions among random zones on the embedded rover, against a search that shares no code with them.

`python -m benchmarks.places 1000 10000` takes that many fields, and that many missions of random choices.
"""

import math
import random
import statistics
import sys

from benchmarks import Figure
from support.field_missions import FOOTPRINTS_M, RADIUS_M, STOWED, fly, wander
from support.fields import random_field
from support.missions import do


def measure(fields=10, missions=20):
    for profile in FOOTPRINTS_M:
        yield from arrivals(profile, range(fields))
    yield from ways_out(range(missions))


def arrivals(profile, seeds):
    """Every third goal has a heading. The slow search knows none, so those count only for their accuracy."""
    arrived = entered = 0
    missed, ratios, offs_m, offs_deg = [], [], [0], [0]
    for seed in seeds:
        field, pose, point = random_field(seed, FOOTPRINTS_M[profile])
        headings = [{}, {"heading_deg": random.Random(seed).randint(-180, 180)}]
        for heading in headings[: 1 + (seed % 3 == 0)]:
            choice = do("go_to", x_m=point[0], y_m=point[1], **heading)
            flight, least_m = fly(field, pose, profile, choice, seed=seed)
            body, entered = flight.rover.body, entered + (least_m < 0)
            if flight.errors[0] is None:
                offs_m.append(math.dist((body.x_m, body.y_m), point))
            if heading:
                off_deg = math.remainder(math.degrees(body.yaw_rad) - heading["heading_deg"], 360)
                offs_deg += [] if flight.errors[0] else [abs(off_deg)]
            elif flight.errors[0] is None:
                arrived += 1
                if profile == "diff_drive":
                    ratios.append(body.path_m / field.shortest_m(pose[:2], point))
            elif profile == "diff_drive":
                missed += [seed] * bool(field.shortest_m(pose[:2], point) < math.inf)
            else:
                missed += [seed] * field.has_way(pose, point, RADIUS_M)
    of = f"{profile}, {len(seeds)} fields"
    ways = arrived + len(missed)
    yield Figure(f"{of}: missed, of {ways} with a way (seeds {missed})", 100 * len(missed) / ways, "%", 1)
    yield Figure(f"{of}: missions that enter a zone", entered, "", 0)
    yield Figure(f"{of}: farthest arrival", max(offs_m), "m", 0.5)
    yield Figure(f"{of}: worst of {len(offs_deg) - 1} arrivals on a heading", max(offs_deg), "deg", 10)
    if ratios:
        yield Figure(f"{of}: mean path against the shortest", statistics.mean(ratios), "x", 1.1)


def is_stuck(field, pose):
    """Whether the supervisor refuses every drive and turn. One that is never let move loses no way out."""
    choices = [
        do("drive", distance_m=0.1),
        *(do("turn", direction=d, angle_deg=2) for d in ("left", "right")),
    ]
    return not fly(field, pose, "curiosity", *choices, seed=0, sets=[STOWED])[0].rover.body.path_m


def ways_out(seeds):
    had_one, entered, stranded, stuck = 0, 0, [], []
    for seed in seeds:
        field, start, end, least_m = wander(seed)
        entered += least_m < 0
        if field.has_way_out(start, RADIUS_M):
            had_one += 1
            if not field.has_way_out(end, RADIUS_M, steps_m=(0.6, 0.2, 0.08)):
                stranded.append(seed)
            elif not field.is_on_a_circle(end, RADIUS_M) and is_stuck(field, end):
                stuck.append(seed)
    of = f"{len(seeds)} random missions"
    yield Figure(f"{of}: stranded, of {had_one} with a way out (seeds {stranded})", len(stranded), "", 0)
    yield Figure(f"{of}: left with no drive or turn open (seeds {stuck})", len(stuck), "")
    yield Figure(f"{of}: those that enter a zone", entered, "", 0)


if __name__ == "__main__":
    for figure in measure(*map(int, sys.argv[1:])):
        print(figure, flush=True)
