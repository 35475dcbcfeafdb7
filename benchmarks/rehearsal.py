"""The twin: its speed, and how well it foresees random plans where nothing goes wrong."""

import math
import statistics
import time

from benchmarks import Figure
from curiosity_bt.agent.random_plans import RandomPlans
from curiosity_bt.missions.embedded import first_briefing
from curiosity_bt.missions.rehearsal import Twin
from curiosity_bt.missions.spec import make_spec
from support.missions import Flight, config, written

PLANS = 1000
_TOUR = """
close_mast()
for x, y in [(20, 5), (0, 20), (-15, 0), (0, 0)]:
    go_to(x, y)
    with only_while(x_m < 99):
        drive(3)
    look_around()
"""
_PROFILES = ("robot.profile=curiosity", "robot.profile=diff_drive")


def _twin(flight, text):
    return Twin(type(flight.runner), flight.mission.spec, flight.mission.context, written(text))


def _speed():
    """The CPU time of a rehearsal against the rover's time. A plan that takes pictures is run twice."""
    flight = Flight(written(_TOUR), sets=["limits.radius_m=99"])
    flight.mission.context.watch()
    began_s = time.process_time()
    bright = _twin(flight, _TOUR).rehearse().bright
    assert not bright.failure and not bright.stops_at
    return (time.process_time() - began_s) / bright.duration_s


def _compare(seed):
    """Whether the plan ran through, whether the twin foresaw that, and how far off its end was.

    The real rover has its own slip. In its world every picture passes, or none does.
    """
    is_bright = seed % 4 < 2
    light = f"light_model={{x_min: -2000, x_good: -1000, directionality: 0, peak: {int(is_bright)}}}"
    sets = [_PROFILES[seed % 2], light, "agent={max_steps: 30, max_decisions: 2, rehearse: false}"]
    spec = make_spec("Move about.", config(*sets), planner="baseline")
    text = RandomPlans(spec.catalogue, seed=seed).decide(first_briefing(spec)).plan
    flight = Flight(written(text), sets=sets, seed=seed + 1, ticks=False)
    mission, body = flight.mission, flight.rover.body
    mission.context.watch()
    rehearsal = _twin(flight, text).rehearse()
    foreseen = rehearsal.bright if is_bright else rehearsal.dark or rehearsal.bright
    flight.step_until(lambda: mission.has_run_its_decision, most=100_000)
    off_m = math.dist((body.x_m, body.y_m), foreseen.path[-1])
    return mission.failure is None, (mission.failure is None) == (foreseen.failure is None), off_m


def measure():
    share = statistics.median(_speed() for _ in range(5))  # The first also imports what routes need.
    yield Figure("twin: CPU time for 1,000 s of a tour, with both its runs", 1000 * share, "s", 1000 / 200)
    worked, agreed, off_m = zip(*map(_compare, range(PLANS)), strict=True)
    yield Figure(f"twin: of {PLANS:,} random plans, those that run through", sum(worked), "")
    yield Figure("twin: those whose success or failure it does not foresee", agreed.count(False), "", 0)
    yield Figure("twin: the farthest that a plan ends from its prediction", max(off_m), "m", 0.5)
