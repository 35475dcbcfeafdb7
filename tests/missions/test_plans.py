import json

import pytest

from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.replay import Fork, Replay
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.command import cli
from support.missions import Flight, do, plan
from support.model_server import DONE, GIVE_UP, step, steps

GOAL = "Drive 3 m, turn left 90°, take a picture"
STEPS = (
    step("close_mast"),
    step("drive", distance_m=3),
    step("turn", direction="left", angle_deg=90),
    step("open_mast"),
    step("capture"),
    step("finish", outcome="done", answer="Done."),
)
CHECKS = ["visited x_m=3 y_m=0", "heading deg=90", "pictures"]


def ran(flight):
    return [event.tool_name for event in flight.of("RESULT")]


def test_three_orders_run_from_one_small_request_and_each_step_has_its_result_and_cost(server):
    flight = Flight(goal=GOAL, server=server.play(steps(*STEPS, require=CHECKS)), out="run").fly()
    summary = flight.mission.summary.data
    assert (summary["outcome"], summary["checked_by"], summary["totals"]["decisions"]) == (
        "done",
        "planner",
        1,
    )
    assert len(server.bodies) == 1 and len(server.bodies[0]) < 6000
    costs = [event.data["cost"] for event in flight.of("RESULT")]
    assert costs == [2, 8, 10.81, 2, 1, 0] and summary["totals"]["cost"] == pytest.approx(sum(costs))
    assert audit(read_run("run")).ok


def test_each_step_is_named_in_one_sequence_of_the_live_tree():
    flight = Flight(plan(do("close_mast"), do("drive", distance_m=1), do("open_mast")))
    flight.step_until(lambda: flight.rover.body.x_m > 0.5)
    sequence = flight.runner.tree.tip().parent.parent
    assert [(node.name, node.status.value) for node in sequence.children] == [
        ("close_mast", "SUCCESS"),
        ("drive(distance_m=1)", "RUNNING"),
        ("open_mast", "INVALID"),
    ]


def test_a_refused_step_ends_the_plan_and_the_rest_costs_nothing(server):
    flight = Flight(goal=GOAL, server=server.play(steps(step("capture"), *STEPS[1:]), GIVE_UP)).fly()
    assert (flight.errors, flight.commands) == ([None, "Need to close mast", None], [])
    assert flight.mission.trace.totals.cost == 9
    assert "4 later steps did not run" in server.requests[1]["messages"][1]["content"]


def test_a_claim_within_a_plan_is_judged_when_its_turn_comes(server):
    flight = Flight(
        goal=GOAL, server=server.play(steps(*STEPS[:2], STEPS[-1], require=CHECKS), GIVE_UP)
    ).fly()
    assert flight.outcome == "gave_up" and "'heading deg=90' fails" in flight.errors[2]


def test_a_plan_ends_once_the_operators_checks_hold():
    flight = Flight(plan(do("close_mast"), do("drive", distance_m=1)), require=["mast state=stowed"]).fly()
    assert (flight.outcome, ran(flight)) == ("success", ["close_mast"])


def test_each_step_passes_the_sanitizer_and_nothing_follows_a_blocked_one(server):
    reply = steps(STEPS[0], step("drive", distance_m=99), step("fly"), step("open_mast"))
    flight = Flight(goal=GOAL, server=server.play(reply, GIVE_UP)).fly()
    assert ran(flight) == ["close_mast", "drive", "report_status", "finish"] and flight.rover.body.x_m < 10.2
    assert [each["kind"] for each in flight.of("DECIDE")[0].data["changes"]] == [
        "replaced",
        "blocked",
        "removed",
    ]


@pytest.mark.parametrize("then", ["capture", [["capture"]], [step("drive")], [{"distance_m": 1}]], ids=str)
def test_a_malformed_later_step_is_asked_for_again_and_nothing_runs(server, then):
    reply = json.dumps({"hypothesis": "It should do.", "choice": STEPS[0], "then": then})
    flight = Flight(goal=GOAL, server=server.play(reply, DONE)).fly()
    assert (ran(flight), len(flight.of("ERROR"))) == (["finish"], 1)


@pytest.mark.parametrize(
    ("goal", "sets", "most"), [(None, [], 1), (GOAL, [], 8), (None, ["agent.max_steps=3"], 3)]
)
def test_max_steps_bounds_a_plan_whoever_made_it(server, goal, sets, most):
    asked = Flight(goal=goal, server=server.play(steps(*[step("capture")] * 12), GIVE_UP), sets=sets).fly()
    scripted = Flight(plan(*[do("capture")] * 12), goal=goal or "Survey the ground texture", sets=sets)
    scripted.step_until(lambda: scripted.mission.decisions == 2)
    assert ran(asked).count("capture") == ran(scripted).count("capture") == most
    assert f"the limit is {most}" in server.requests[1]["messages"][1]["content"]


def test_an_abort_ends_the_plan_and_the_run_replays_and_forks():
    flight = Flight(
        do("capture"), plan(do("close_mast"), do("drive", distance_m=2), do("open_mast")), out="run"
    )
    flight.fly(interrupted=lambda: flight.rover.body.x_m > 1)
    assert flight.errors == [None, None, "Aborted by the operator"]
    replay = Replay(read_run("run"), ConfigSource())
    assert replay.run().data["outcome"] == "aborted" and replay.difference() is None
    fork = Replay(read_run("run"), ConfigSource(), Fork(at=2, planner="baseline", choice="close_mast"))
    fork.run()
    assert [event.tool_name for event in fork.events if event.kind == "RESULT"] == [
        "capture",
        "close_mast",
        "finish",
    ]


def test_approval_shows_the_whole_plan_its_cost_and_its_checks_and_any_step_can_be_edited(server):
    env = {"OPENAI_BASE_URL": server.play(steps(*STEPS, require=["pictures"])).url}
    done = cli(
        "run",
        GOAL,
        "--approve",
        "--out",
        "run",
        env=env,
        stdin="9.angle_deg=5\n3.angle_deg=10 distance_m=1\n",
    )
    assert (
        "then finish(outcome=done), at a cost of 23.81, with the planner's own checks (pictures)?"
        in done.stdout
    )
    assert "There is no step '9'" in done.stdout
    run = read_run("run")
    assert run.summary.data["state"]["yaw"] == pytest.approx(0.18, abs=0.02)
    assert run.totals["cost"] == pytest.approx(2 + 6 + 5.65 + 2 + 1)
    replay = Replay(run, ConfigSource())
    replay.run()
    assert replay.difference() is None
