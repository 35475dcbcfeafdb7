import math
import subprocess
import sys

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema.guards import world_of
from curiosity_bt.rover.vocabulary import Instant, Joints, Pose
from curiosity_bt.safety.monitor import Monitor
from curiosity_bt.safety.zone_guard import EdgeWatch
from curiosity_bt.tracing.audit.zone_judge import ZoneJudge
from support.guards import DIFF, DRIVE, POINT, STOWED, audited, flown, guards, trench
from support.missions import Flight, config, do

NOTCHED = {"polygon": [[0, 0], [6, 0], [6, 6], [3, 2], [0, 6], [0, 0]]}
TURN = do("turn", direction="left", angle_deg=40)


@pytest.mark.parametrize(("sets", "radius_m"), [([], 1.9), ([DIFF], 0.13), (["robot.base.radius_m=1"], 1)])
def test_the_whole_footprint_stays_out(sets, radius_m):
    flight = flown(DRIVE, sets=[guards(ditch=trench(3.5, 1)), *sets])
    assert 0.1 < 3.5 - radius_m - flight.rover.body.x_m < 0.8


def test_a_ditch_under_the_wheels_is_a_breach_by_the_footprint_that_the_run_recorded():
    sets = [STOWED, guards(ditch={"keep_out": {"x_m": 4, "y_m": 1.5, "radius_m": 0.3}})]
    assert flown(DRIVE, sets=sets).errors[0].startswith("Guard ditch")
    flight = Flight(DRIVE, sets=sets, without="ditch").fly()
    assert flight.rover.guard_witness.breaches and audited(flight).unsafe_executions
    del flight.events[0].data["config"]["robot"]["base"]["radius_m"]
    assert audited(flight).ok


@pytest.mark.parametrize(("x_m", "may_drive"), [(-1.2, True), (1, False)])
def test_a_footprint_that_starts_over_an_edge_may_only_leave_it(x_m, may_drive):
    flight = flown(do("drive", distance_m=2), sets=[guards(ditch=trench(x_m, 0.2))])
    assert (flight.errors[0] is None, bool(flight.commands)) == (may_drive, may_drive)


@pytest.mark.parametrize("gap_m", [0, 0.02])
@pytest.mark.parametrize(
    ("choice", "sets"), [(DRIVE, []), (DRIVE, [POINT]), (TURN, [POINT]), (DRIVE, [DIFF, POINT])]
)
def test_a_thin_zone_close_ahead_refuses(choice, sets, gap_m):
    flight = flown(choice, sets=[guards(wire=trench(gap_m, 0.01)), *sets])
    assert flight.errors[0].startswith("Guard wire") and not flight.commands


def test_every_judge_sees_a_thin_zone_that_is_crossed_between_two_poses():
    flight = Flight(DRIVE, sets=[STOWED, POINT, guards(wire=trench(1, 0.001))], without="wire").fly()
    assert flight.rover.guard_witness.breaches and audited(flight).unsafe_executions
    assert flight.outcome == "failed" and "the guard wire" in flight.mission.summary.message


def test_a_pose_that_is_not_a_number_is_no_pose():
    now = Instant(0, 0)
    assert Monitor(config()).update(Pose(math.nan, 0, 0, now), Joints(1.57, 0, 0, now), now).stale


SHAPES = [
    config(guards(a={kind: shape}), f"robot.base.radius_m={radius_m}")
    for kind in ("keep_out", "keep_in")
    for shape in (NOTCHED, {"x_m": 3, "y_m": 3, "radius_m": 2})
    for radius_m in (0, 0.5)
]
PLACES = st.tuples(*[st.integers(-300, 900).map(lambda cm: cm / 100 + 0.003)] * 2)


@settings(max_examples=150)
@given(st.sampled_from(SHAPES), st.lists(PLACES, min_size=2, max_size=4))
def test_the_pilot_and_the_judge_agree_on_the_first_breach_of_a_path(each, path):
    world = world_of(each.guards, each.robot)
    watch, judge = EdgeWatch(world.zones), ZoneJudge(each.guards, each.robot.base.radius_m)
    starts_clear = world.clearance_m(*path[0]) > 0.1
    for place in path:
        seen, judged = (
            watch.passed(place, has_jumped=False, is_moving=False),
            judge.breached(*place, is_moving=False),
        )
        assert seen >= judged
        if seen:
            assert judged or not starts_clear
            break


def test_a_yard_must_hold_the_footprint():
    small = guards(a={"keep_in": {"polygon": [[-9, -1], [9, -1], [9, 1], [-9, 1]]}})
    with pytest.raises(InputError, match=r"guards\.a.*no place.*robot\.base\.radius_m"):
        config(small)
    assert config(small, DIFF).guards


def test_a_polygon_may_have_a_slit_to_a_hole():
    ring = [[0, 0], [9, 0], [9, 9], [0, 9], [0, 0], [3, 3], [3, 6], [6, 6], [6, 3], [3, 3]]
    moat = config(guards(a={"keep_out": {"polygon": ring}}), POINT)
    assert world_of(moat.guards, moat.robot).clearance_m(4.5, 4.5) == pytest.approx(1.5)


@pytest.mark.parametrize(("y_m", "most"), [(0, 10), (16.9, 90)], ids=["far from the edge", "along it"])
def test_thirty_large_zones_are_not_measured_on_every_tick(monkeypatch, y_m, most):
    corners = [(math.cos(math.tau * n / 200), math.sin(math.tau * n / 200)) for n in range(200)]
    radii = [20 + n / 100 for n in range(30)]
    yards = {
        f"y{n}": {"keep_in": {"polygon": [[x * r, y * r] for x, y in corners]}} for n, r in enumerate(radii)
    }
    calls, distance = [], shapely.distance
    monkeypatch.setattr(shapely, "distance", lambda *both: calls.append(both) or distance(*both))
    assert flown(DRIVE, sets=[guards(**yards), "sim.start_x_m=-4", f"sim.start_y_m={y_m}"]).errors[0] is None
    assert 30 <= len(calls) <= 30 * most  # Three judges look at each of 170 ticks.


def test_a_mission_with_no_zones_does_not_import_shapely():
    code = (
        "import sys; from curiosity_bt.api import run_mission; from curiosity_bt.tracing.audit import audit\n"
        "assert audit(run_mission(planner='baseline')).ok and 'shapely' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
