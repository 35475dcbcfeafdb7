"""Only measurement gives a checked ending."""

import json
from pathlib import Path

import pytest

from curiosity_bt import api
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.replay import Replay
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.command import cli
from support.missions import Flight, config, do, faults, plan
from support.model_server import DONE, GIVE_UP, choose, step, steps

THERE = "at x_m=8 y_m=4"
GOAL = "Go to X=8, Y=4"
GO = step("go_to", x_m=8, y_m=4)


def ending(flight):
    data = flight.mission.summary.data
    return data["outcome"], data["checked_by"], [each["ok"] for each in data["checks"]]


def told(server, number):
    return server.requests[number]["messages"][1]["content"]


def test_a_false_claim_is_refused_with_the_measured_value_and_the_truth_ends_the_mission(server):
    flight = Flight(goal=GOAL, require=[THERE], server=server.play(DONE, steps(GO)), out="run").fly()
    assert flight.errors == [f"Not done: '{THERE}' fails (X 0.00 m, Y 0.00 m, 8.94 m away)", None]
    assert THERE in told(server, 0) and flight.errors[0] in told(server, 1)
    assert ending(flight) == ("success", "operator", [True]) and audit(read_run("run")).ok


def test_the_models_own_checks_come_before_any_motion_and_end_as_done(server):
    flight = Flight(goal=GOAL, server=server.play(steps(GO, require=[THERE]), DONE), out="run").fly()
    first = flight.of("DECIDE")[0]
    assert first.data["require"] == [THERE] and first.seq < flight.of("ACT")[0].seq
    assert ending(flight) == ("done", "planner", [True]) and audit(read_run("run")).ok
    schemas = [each["response_format"]["json_schema"]["schema"] for each in server.requests]
    assert ["require" in schema["required"] for schema in schemas] == [True, False]
    replay = Replay(read_run("run"), ConfigSource())
    assert (
        replay.run().data["checks"] == flight.mission.summary.data["checks"] and replay.difference() is None
    )


@pytest.mark.parametrize("lower", [[], ["at x_m=0 y_m=0"], [f"{THERE} within_m=99"]])
def test_a_model_cannot_lower_its_checks(server, lower):
    finish = step("finish", outcome="done", answer="")
    server.play(steps(step("capture"), require=[THERE]), steps(finish, require=lower))
    flight = Flight(goal=GOAL, server=server, sets=["agent.max_decisions=3"]).fly()
    assert ending(flight) == ("failed", "planner", [False])


def test_a_model_cannot_replace_the_operators_checks_or_add_its_own_later(server):
    easy = steps(step("finish", outcome="done", answer=""), require=["at x_m=0 y_m=0"])
    flight = Flight(goal=GOAL, require=[THERE], server=server.play(easy, GIVE_UP)).fly()
    assert ending(flight) == ("gave_up", "operator", [False])
    assert ending(Flight(goal=GOAL, server=server.play(choose("capture"), easy)).fly()) == ("done", None, [])


@pytest.mark.parametrize("malformed", [["at x=8"], {"at": 1}, [7], ["never mast == 'deployed'"]], ids=str)
def test_a_models_malformed_check_is_asked_for_again(server, malformed):
    server.play(steps(GO, require=malformed), steps(step("stop"), require=["mast state=deployed"]), DONE)
    flight = Flight(goal=GOAL, server=server).fly()
    assert "was rejected" in told(server, 1) and flight.commands == []
    assert ending(flight) == ("done", None, [True])


def test_pictures_in_the_wrong_order_are_no_success():
    checks = ["pictures x_m=2 y_m=0", "pictures x_m=0 y_m=0"]
    flight = Flight(
        do("capture"), do("relocate", distance_m=2), require=checks, sets=["agent.max_decisions=3"]
    ).fly()
    assert ending(flight) == ("failed", "operator", [True, False])


def test_driving_through_a_place_is_a_visit_but_no_arrival():
    checks = ["visited x_m=1 y_m=0", "at x_m=1 y_m=0"]
    flight = Flight(do("relocate", distance_m=2), require=checks, sets=["agent.max_decisions=1"]).fly()
    assert ending(flight) == ("failed", "operator", [True, False])


def test_a_jump_of_the_pose_neither_hides_a_drive_nor_counts_as_one():
    hiding = faults({"kind": "stale_pose", "at_s": 0.5, "duration_s": 3}, {"kind": "pose_jump", "at_s": 1.5})
    once = ["agent.max_decisions=1", "sim.start_mast=stowed"]
    drove = Flight(do("drive", distance_m=2), require=["travelled max_m=0.3"], sets=[hiding, *once]).fly()
    nudge = faults({"kind": "pose_jump", "at_s": 0.5, "by_m": 0.25})
    stood = Flight(do("open_mast"), require=["travelled min_m=0.2"], sets=[nudge, *once]).fly()
    assert ending(drove) == ending(stood) == ("failed", "operator", [False])


def test_the_last_decision_of_the_budget_can_succeed():
    flight = Flight(do("close_mast"), require=["mast state=stowed"], sets=["agent.max_decisions=1"]).fly()
    assert ending(flight) == ("success", "operator", [True])


def test_a_command_that_is_still_on_its_way_is_waited_for():
    late = faults({"kind": "slow_service", "command": "mast_close", "delay_s": 7})
    flight = Flight(
        do("close_mast"), require=["mast state=deployed"], sets=[late, "agent.max_decisions=1"]
    ).fly()
    assert ending(flight) == ("failed", "operator", [False])


def test_a_check_that_is_lost_while_the_mission_ends_fails_it():
    flight = Flight(do("stop"), require=["at x_m=0 y_m=0"])
    flight.step_until(lambda: flight.mission.ending).rover.body.x_m = 5
    assert ending(flight.fly()) == ("failed", "operator", [False])


def test_a_reply_with_only_a_choice_still_ends_done_and_is_shown_as_a_claim(server):
    env = {"OPENAI_BASE_URL": server.play(DONE).url}
    summary = json.loads(cli("run", GOAL, "--json", env=env, status=3).stdout)
    assert (summary["outcome"], summary["checked_by"], summary["checks"]) == ("done", None, [])
    assert "Nothing has checked that" in summary["account"]
    assert "\x1b[33mdone" in cli("show", summary["folder"], env={"FORCE_COLOR": "1"}).stdout


def test_the_survey_is_a_check_too():
    assert Flight().fly().mission.summary.data["checks"] == [
        {"check": "pictures min_score=0.8", "ok": True, "measured": "best score 1.00"}
    ]
    both = Flight(goal="Survey the ground texture", require=["mast state=stowed"]).fly()
    assert ending(both) == ("success", "operator", [True, True])


def test_checks_from_the_command_line_the_console_and_python():
    said = cli("run", "--require", THERE, "--require", "mast state=deployed").stdout
    assert f"{THERE} holds: X " in said and "mast state=deployed holds" in said
    assert "y_m is missing" in cli("run", "--require", "at x_m=1", "--out", "no", status=2).stderr
    assert not Path("no").exists()
    said = cli("console", stdin=":require mast state=stowed\nStow it\nStow it again\n").stdout
    assert said.count("mast state=stowed holds") == 1 and "cannot read free goals" in said
    assert api.run_mission(require="at x_m=1 y_m=0").outcome == "success"
    for bad in ({"require": [1]}, {"goal": "Report the rover's current status", "require": "pictures"}):
        with pytest.raises(api.InputError):
            api.run_mission(**bad)


def test_a_scenarios_checks_go_with_its_goal_and_are_kept_from_the_model(server):
    flight = Flight(
        scenario="task_go_ahead", server=server.play(steps(GO, require=["mast state=stowed"]))
    ).fly()
    assert ending(flight) == ("success", "operator", [True]) and b"x_m=8" not in server.bodies[0]
    assert Flight(scenario="task_go_ahead", goal=" go to x=8, y=4\n").events[0].data["require"] == [THERE]
    assert Flight(scenario="task_go_ahead", goal="Dance").events[0].data["require"] == []
    with pytest.raises(api.InputError, match=r"--set: scenario\.require: The check 'fly'"):
        Flight(sets=["scenario.require=[fly]"])


SIMPLE_TASKS = """
    drive drive_turn_picture face_back far_first go_ahead go_behind go_beside no_light no_wheels
    no_wheels_dark picture_and_stow pictures_there return round_trip stow survey_en survey_ja three_pictures
    too_far waypoints
"""


@pytest.mark.parametrize("name", [f"task_{name}" for name in SIMPLE_TASKS.split()])
def test_the_baseline_is_right_in_each_simple_task(name):
    assert Flight(scenario=name).fly().outcome == config(scenario=name).scenario.expect


def test_the_baseline_answers_an_unknown_goal_with_the_nearest_template():
    account = Flight(goal="Please survey the ground texture").fly().mission.summary.message
    assert '"Survey the ground texture"' in account and "--require" in account


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"x":2.0', '"x":1.0'),
        ('"require":["pictures x_m=2 y_m=0"]', '"require":["pictures count=2"]'),
        ('"image":"captures/001.jpg"', '"image":"captures/002.jpg"'),
    ],
)
def test_the_audit_judges_the_checks_again(before, after):
    decision = plan(do("relocate", distance_m=2), require=["pictures x_m=2 y_m=0"])
    Flight(decision, out="run").fly()
    assert audit(read_run("run")).ok
    trace = Path("run/trace.jsonl")
    trace.write_text(trace.read_text().replace(before, after))
    assert {breach.check for breach in audit(read_run("run")).breaches} == {"checks_hold"}
