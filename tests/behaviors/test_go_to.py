import math

import pytest

from support.missions import Flight, do, faults


def go(x_m, y_m, *sets):
    flight = Flight(do("go_to", x_m=x_m, y_m=y_m), sets=sets).fly()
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


def test_it_does_not_drive_if_it_is_there():
    flight, _ = go(0, 0.45)
    assert (flight.errors[0], flight.commands) == (None, ["mast_close"])


@pytest.mark.parametrize(
    ("point", "cause"), [((9, 0), "9.0 m from the start"), ((-3, 0), "turning radius of 3.7")]
)
def test_a_point_that_the_travel_limit_puts_out_of_reach_is_named_before_any_drive(point, cause):
    flight, _ = go(*point, "limits.radius_m=5")
    assert flight.errors[0].startswith("Out of reach") and cause in flight.errors[0]
    assert flight.commands == ["mast_close"]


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


def test_a_retry_does_not_go_back_to_a_point_that_it_had_reached(tmp_path):
    (tmp_path / "retried_go_to.py").write_text(
        "import py_trees as bt\nfrom curiosity_bt.api import *\n"
        "steps = lambda: [CloseMast(), GoTo(x_m=1, y_m=0), Drive(distance_m=2), CaptureAndScore()]\n"
        "again = lambda: bt.decorators.Retry('Again', bt.composites.Sequence('Go', True, steps()), 3)\n"
        "MINE = Subtree(name='mine', description='Mine.', moves=True, build=again)"
    )
    flight = Flight(do("mine"), sets=[f"agent.modules=[{tmp_path}/retried_go_to.py]"]).fly()
    assert flight.errors[0] == "Mast is closed" and flight.rover.body.path_m == pytest.approx(3, abs=0.2)


def test_a_users_own_go_to_is_still_theirs(tmp_path):
    declaration = "MINE = Subtree(name='go_to', description='Mine.', moves=False, cost=3, build=ReportStatus)"
    (tmp_path / "own_go_to.py").write_text(f"from curiosity_bt.api import *\n{declaration}")
    flight = Flight(
        do("go_to"), goal="Survey the ground texture", sets=[f"agent.modules=[{tmp_path}/own_go_to.py]"]
    ).fly()
    assert (flight.errors[0], flight.of("DECIDE")[0].cost) == (None, 3)
