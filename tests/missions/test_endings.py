"""No ending says more than was measured."""

import json
from dataclasses import replace

import pytest

from support.command import cli
from support.missions import Flight, do, written
from support.model_server import DONE, choose

HOME, STOWED = "at x_m=0 y_m=0", "sim.start_mast=stowed"
OUT_AND_BACK = "close_mast()\ndrive(5)\ngo_to(0, 0)"


@pytest.mark.parametrize("checks", [[HOME], [HOME, "mast state=stowed"], [HOME, "travelled max_m=99"]])
def test_checks_that_hold_at_the_start_end_nothing_until_they_have_failed(checks):
    flight = Flight(written(OUT_AND_BACK), require=checks).fly()
    assert (flight.outcome, flight.ran) == ("success", ["close_mast", "drive", "go_to"])


def test_they_do_count_when_the_planner_finishes():
    flight = Flight(do("report_status"), require=[HOME]).fly()
    assert (flight.outcome, flight.ran) == ("success", ["report_status", "finish"])


@pytest.mark.parametrize(
    ("check", "checked_by"),
    [
        ("at x_m=8 y_m=4 within_m=1000", None),
        ("at x_m=8 y_m=4 within_m=8.5", None),
        ("mast state=deployed", None),
        ("heading deg=90 within_deg=170", None),
        ("at x_m=1 y_m=0 within_m=0.9", "planner"),
    ],
)
def test_a_planners_checks_that_held_already_or_are_loose_leave_a_claim(check, checked_by):
    summary = Flight(written('relocate(1)\nfinish("done")', require=[check])).fly().mission.summary
    assert (summary.data["outcome"], summary.data["checked_by"], summary.ok) == (
        "done",
        checked_by,
        bool(checked_by),
    )


def test_a_claim_exits_3(server):
    env = {"OPENAI_BASE_URL": server.play(choose("drive", distance_m=1), DONE).url}
    assert json.loads(cli("run", "Go on", "--json", env=env, status=3).stdout)["outcome"] == "done"


@pytest.mark.parametrize(
    ("goal", "is_its_own"),
    [
        ("go to x = −6, y = −2!", True),
        ("Go to X=6, Y=2", False),
        ("Go to X=-.6, Y=-2", False),
        ("Go to X=-6, Y=2", False),
    ],
)
def test_a_goal_is_the_scenarios_only_with_the_same_numbers(goal, is_its_own):
    sets = ["scenario={goal: 'Go to X=-6, Y=-2', require: ['at x_m=-6 y_m=-2']}"]
    assert bool(Flight(goal=goal, sets=sets).events[0].data["require"]) == is_its_own


def test_a_rover_that_rolls_while_the_planner_hangs_is_stopped_at_the_travel_limit():
    flight = Flight(
        replace(do("stop"), due_tick=400), sets=[STOWED, "sim.start_rolling=true", "limits.radius_m=5"]
    )
    assert 5 < flight.fly().rover.body.x_m < 5.3
    assert flight.of("ERROR")[0].data["error_code"] == "travel_limit"
