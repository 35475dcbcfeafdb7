import json
import math

import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema.guards import world_of
from curiosity_bt.safety.zone_guard import ZoneGuard
from support.field_missions import RADIUS_M, wander
from support.missions import ROOT, Flight, config, do, faults

DIFF = "robot.profile=diff_drive"


def craters(*each):
    zones = {
        f"crater{n or ''}": {"keep_out": {"x_m": x, "y_m": y, "radius_m": r}}
        for n, (x, y, r) in enumerate(each)
    }
    return f"guards={json.dumps(zones)}"


def go(x_m, y_m, *sets, **heading):
    flight = Flight(do("go_to", x_m=x_m, y_m=y_m, **heading), sets=sets, ticks=False).fly()
    body = flight.rover.body
    assert body.unsafe_episodes == 0 and body.speed_mps == 0
    return flight, math.dist((body.x_m, body.y_m), (x_m, y_m))


@pytest.mark.parametrize(("radius_m", "skid_s"), [(3.7, 0), (9, 3)])
@pytest.mark.parametrize("point", [(8, 0), (8, 4), (0, -9), (-5, 0), (0, 2), (1, -0.8)], ids=str)
def test_it_reaches_a_point_ahead_beside_behind_or_inside_its_circle(point, radius_m, skid_s):
    flight, away_m = go(*point, f"sim.turn_radius_m={radius_m}", f"sim.skid_s={skid_s}", "sim.coast_s=0.2")
    assert flight.errors[0] is None and away_m <= 0.5
    assert flight.rover.body.path_m < 1.3 * (math.hypot(*point) + math.tau * radius_m)


def test_it_takes_one_circle_at_most_when_its_first_guess_of_the_radius_is_far_off():
    flight, away_m = go(-16.48, 11.57, "sim.turn_radius_m=19", "limits.radius_m=100")
    assert flight.errors[0] is None and away_m <= 0.5 and flight.rover.body.path_m < 160


@pytest.mark.parametrize("point", [(-1, 6.3), (5.9, 8.1)], ids=str)
def test_on_wide_skidding_turns_it_arrives_within_the_default_limits(point):
    flight, away_m = go(*point, "sim.turn_radius_m=19", "sim.skid_s=3", "sim.coast_s=0.2")
    assert flight.errors[0] is None and away_m <= 0.5


@pytest.mark.parametrize("choice", [do("go_to", x_m=12, y_m=0), do("drive", distance_m=10)])
def test_a_rover_that_begins_with_no_way_out_is_told_the_cause(choice):
    flight = Flight(choice, sets=["sim.start_mast=stowed", craters((6, 0, 1.5))], ticks=False).fly()
    cause = "too near the guard crater to turn away with its footprint of 1.9 m (robot.base.radius_m)"
    assert cause in flight.of("RESULT")[0].message


@pytest.mark.parametrize(("x_m", "footprint_m"), [(6, 0), (10, 1.9)])
def test_a_crater_straight_ahead_is_passed_and_strands_no_drive(x_m, footprint_m):
    sets = ["sim.start_mast=stowed", craters((x_m, 0, 1.5)), f"robot.base.radius_m={footprint_m}"]
    flight = Flight(do("drive", distance_m=10), do("go_to", x_m=x_m + 6, y_m=0), sets=sets, ticks=False).fly()
    assert flight.of("RESULT")[0].message.endswith("it may turn left or turn right)")
    assert flight.codes[:2] == ["guard", None]


def test_a_drive_keeps_a_way_out_from_a_zone_that_comes_into_force_on_the_way():
    flight, later = (
        Flight(do("drive", distance_m=10), sets=["sim.start_mast=stowed"]),
        config(craters((8.5, 0, 1.5))),
    )
    flight.step_until(lambda: flight.rover.body.x_m > 1.1)
    zone = world_of(later.guards, later.robot).zones["crater"]
    flight.runner.pilot.guards.scoped["later"] = [ZoneGuard("crater", zone, later)]
    assert "it may turn left or turn right" in flight.fly().of("RESULT")[0].message
    assert flight.rover.body.x_m < 1.9


def test_it_does_not_drive_if_it_is_there():
    flight, _ = go(0, 0.45)
    assert (flight.errors[0], flight.commands) == (None, ["mast_close"])


@pytest.mark.parametrize(
    ("point", "cause"), [((9, 0), "9.0 m from the start"), ((-3, 0), "turning radius of 3.7")]
)
def test_a_point_that_the_travel_limit_puts_out_of_reach_is_named_before_any_drive(point, cause):
    flight, _ = go(*point, "limits.radius_m=5")
    assert flight.errors[0].startswith("Out of reach") and cause in flight.errors[0]
    assert flight.commands == [] and flight.mission.trace.totals.cost == 0


def test_it_ends_soon_if_turns_have_no_effect():
    flight, _ = go(-5, 5, faults({"kind": "no_steering"}))
    assert flight.of("RESULT")[0].data["error_code"] == "turn_has_no_effect" and flight.rover.body.path_m < 5


def test_it_gives_up_on_a_point_that_it_keeps_missing():
    flight = Flight(do("go_to", x_m=0, y_m=9))
    while flight.mission.summary is None:
        flight.step()
        body = flight.rover.body
        if (away_m := math.dist((body.x_m, body.y_m), (0, 9))) < 1:  # The ground pushes it away.
            body.x_m, body.y_m = body.x_m / away_m, 9 + (body.y_m - 9) / away_m
            body.yaw_rad += 0.02
    assert flight.errors[0] is not None and flight.mission.trace.ts < 900


def test_it_costs_the_straight_line_from_where_the_rover_stands():
    flight = Flight(do("go_to", x_m=3, y_m=4), sets=["sim.start_x_m=3"])
    assert flight.step_until(lambda: flight.of("DECIDE")).of("DECIDE")[0].cost == 14


@pytest.mark.parametrize(
    ("goal", "catalogue", "is_offered"),
    [(None, "full", False), ("Go", "full", True), ("Go", "standard", True), ("Go", "primitive", False)],
)
def test_it_is_offered_for_goals_other_than_the_survey(goal, catalogue, is_offered):
    offered = Flight(goal=goal, sets=[f"agent.catalogue={catalogue}"]).events[0].data["offered"]
    assert ("go_to" in offered) == is_offered


def test_a_users_own_go_to_is_still_theirs(tmp_path):
    declaration = "MINE = Subtree(name='go_to', description='Mine.', moves=False, cost=3, build=ReportStatus)"
    (tmp_path / "own_go_to.py").write_text(f"from curiosity_bt.api import *\n{declaration}")
    flight = Flight(
        do("go_to"), goal="Survey the ground texture", sets=[f"agent.modules=[{tmp_path}/own_go_to.py]"]
    ).fly()
    assert (flight.errors[0], flight.of("DECIDE")[0].cost) == (None, 3)


@pytest.mark.parametrize("sets", [(), (DIFF,), ("sim.turn_radius_m=9", "sim.skid_s=3")], ids=str)
def test_it_goes_round_a_crater_and_arrives_on_its_heading(sets):
    flight, away_m = go(22, 0, craters((12, 0, 1.5)), "limits.radius_m=60", *sets, heading_deg=90)
    assert flight.errors[0] is None and away_m <= 0.5 and flight.outcome != "failed"
    assert math.degrees(flight.rover.body.yaw_rad) == pytest.approx(90, abs=10)


@pytest.mark.parametrize(("sets", "gap_m"), [((), 3.8 + 0.4), ((DIFF,), 0.26 + 0.3)], ids=str)
def test_it_uses_a_gap_that_the_footprint_fits(sets, gap_m):
    flight, away_m = go(16, 1, craters((8, 8 + gap_m / 2, 8), (8, -8 - gap_m / 2, 8)), *sets)
    assert flight.errors[0] is None and away_m <= 0.5 and flight.rover.body.path_m < 19


@pytest.mark.parametrize(
    ("point", "cause"), [((6, 3), "guard crater forbids"), ((12, 0), "turning radius of 3.7")]
)
def test_with_no_way_nothing_moves_and_nothing_is_charged(point, cause):
    flight, _ = go(*point, craters((6, 0, 3)))
    assert flight.codes[0] == "out_of_reach" and cause in flight.errors[0]
    assert flight.commands == [] and flight.mission.trace.totals.cost == 0


@pytest.mark.parametrize("sets", [(), (DIFF,)], ids=str)
def test_it_goes_round_a_zone_that_comes_into_force_on_the_way(sets):
    flight, later = Flight(do("go_to", x_m=20, y_m=0), sets=sets), config(craters((12, 0, 1)), *sets)
    body, zone = flight.rover.body, world_of(later.guards, later.robot).zones["crater"]
    flight.step_until(lambda: body.x_m > 2)
    flight.runner.pilot.guards.scoped["later"] = [ZoneGuard("crater", zone, later)]
    flight.step_until(lambda: body.x_m > 12)
    assert zone.clearance_m(body.x_m, body.y_m) > 0 and flight.fly().errors[0] is None


@pytest.mark.parametrize("sets", [(), (DIFF,)], ids=str)
def test_a_rover_that_starts_over_an_edge_comes_out_first(sets):
    flight, away_m = go(10, 3, craters((-1, 0, 1.5)), *sets)
    assert flight.errors[0] is None and away_m <= 0.5


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        (craters((6, 0, 1.5)), None),
        (craters((10, 0, 1.5)), "Guard crater: the way leads past its edge"),
        ("limits.radius_m=12", "Travel limit reached"),
    ],
)
def test_a_drive_ends_while_the_rover_can_still_turn_away_and_says_which_way(setting, reason):
    drive, back = do("drive", distance_m=10), do("go_to", x_m=-3, y_m=0)
    sets = ["sim.start_mast=stowed", "sim.start_x_m=-3" if reason is None else "sim.start_x_m=0", setting]
    flight = Flight(drive, drive, drive, do("turn", direction="left", angle_deg=90), back, sets=sets).fly()
    assert flight.errors[0] == flight.errors[2] == (reason or "Guard crater: the way leads past its edge")
    assert flight.errors[3:5] == [None, None]
    for result in flight.of("RESULT")[:3]:
        assert "to keep a way out: at X" in result.message
        assert result.message.endswith("it may turn left or turn right)")


@pytest.mark.parametrize("beside_m", [0.17, 0.18, 0.2, 0.26])
def test_a_way_out_with_only_centimetres_to_spare_is_kept_and_can_be_driven(beside_m):
    """A turning circle passes the crater at that distance. The guards look 7 cm outside it, and want 10."""
    crater = craters((math.sqrt((3.7 + 3.4 + beside_m) ** 2 - 3.7**2), 0, 1.5))
    drive, turn = do("drive", distance_m=5), do("turn", direction="left", angle_deg=90)
    flight = Flight(drive, turn, sets=["sim.start_mast=stowed", crater], ticks=False).fly()
    assert flight.codes[:2] == ["guard", None] and flight.commands == ["turn_left"]
    assert flight.of("RESULT")[0].message.endswith("it may turn left or turn right)")


def test_a_motion_that_an_edge_bars_at_once_names_only_the_ways_that_keep_a_way_out():
    turn, drive = do("turn", direction="right", angle_deg=30), do("drive", distance_m=1)
    sets = ["sim.start_mast=stowed", craters((0.6, -3.55, 1.5), (6.2, 0, 1.5))]
    flight = Flight(turn, drive, sets=sets, ticks=False).fly()
    assert flight.errors[0] == "Guard crater: the way leads past its edge" and flight.commands == []
    assert all(result.message.endswith("it may turn left)") for result in flight.of("RESULT")[:2])


def test_a_leg_that_strays_in_a_narrow_gap_does_not_lose_the_way_out():
    field, start, end, least_m = wander(5274)
    assert least_m > 0 and math.dist(start[:2], end[:2]) > 1 and field.has_way_out(end, RADIUS_M)


def test_a_turn_ends_before_it_closes_the_last_way_out():
    turns = [do("turn", direction="left", angle_deg=180), do("turn", direction="right", angle_deg=180)]
    flight = Flight(*turns, sets=["sim.start_mast=stowed", craters((6, 6, 1.5))]).fly()
    assert flight.codes[:2] == ["guard", None] and "turn right" in flight.of("RESULT")[0].message


@pytest.mark.parametrize("sets", [(), ("sim.start_pan_rad=-6.28",), (DIFF,)], ids=str)
def test_a_photograph_points_at_its_target(sets):
    bearings = [math.radians(each) for each in (0, 15, -40, 170, 95, 31, -100, -12)]
    shots = [do("photograph", x_m=9 * math.cos(each), y_m=9 * math.sin(each)) for each in bearings]
    flight = Flight(*shots, sets=sets, ticks=False).fly()
    taken = zip(flight.mission.context.captures, bearings, strict=True)
    offs_deg = [abs(math.degrees(math.remainder(one.bearing_rad - each, math.tau))) for one, each in taken]
    assert offs_deg.pop(1) < 15.1 and max(offs_deg) < 10  # No pan points 15 degrees to the left.
    assert flight.rover.body.path_m == 0


@pytest.mark.parametrize(
    ("sets", "point", "code"),
    [((), 0, "missed_target"), ((faults({"kind": "camera_dropout"}),), -5, "no_frame")],
)
def test_a_photograph_that_cannot_be_taken_fails(sets, point, code):
    flight = Flight(do("photograph", x_m=point, y_m=0), sets=sets).fly()
    assert flight.codes[0] == code and not flight.mission.context.captures


def test_a_plan_goes_to_the_examples_places_and_the_survey_is_not_offered_them():
    flight = Flight(plan="photograph('露頭')\ngo_to('ridge')", folder=ROOT / "examples/site").fly()
    assert flight.outcome == "done" and math.degrees(flight.rover.body.yaw_rad) == pytest.approx(90, abs=10)
    assert "photograph" not in Flight(sets=["agent.catalogue=full"]).events[0].data["offered"]


@pytest.mark.parametrize(
    ("places", "cause"),
    [
        ("{rim: {x_m: 7, y_m: 0}}", "places.rim.*guard 'crater'.*0.4 m over"),
        (
            "{a: {x_m: 0, y_m: 0}, b: {x_m: 1, y_m: 0, aliases: [Ａ]}}",
            "places.b.*already a name of the place 'a'",
        ),
        ("{Start: {x_m: 0, y_m: 0}}", "places.Start.*'start'"),
    ],
)
def test_a_place_that_cannot_be_used_is_a_config_error(places, cause):
    with pytest.raises(InputError, match=cause):
        config(craters((10, 0, 1.5)), f"places={places}")


def test_a_sweep_that_a_slow_camera_has_missed_is_repeated():
    flight = Flight(do("photograph", x_m=-5, y_m=4), ticks=False)
    body, take = flight.rover.body, flight.rover.take_capture

    def late_in_the_first_sweep():
        return take() if flight.commands.count("mast_rotate") > 1 or body.pan_rad < -5.5 else None

    flight.rover.take_capture = late_in_the_first_sweep
    assert flight.fly().errors[0] is None and flight.commands.count("mast_rotate") == 2
