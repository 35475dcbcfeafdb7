"""Plans in a mission: from a model and from a person, with their results, charges and approval."""

import json
import math
from pathlib import Path

import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.operator.steering import Steer
from curiosity_bt.missions.replay import Fork, Replay
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.command import cli
from support.missions import Flight, do, faults, plan, written
from support.model_server import DONE, GIVE_UP, step, steps, writes

GOAL = "Drive 3 m, turn left 90°, take a picture"
TEXT = 'close_mast()\ndrive(3)\nturn("left", 90)\nopen_mast()\ncapture()\nfinish("done", "Done.")'
CHECKS = ["visited x_m=3 y_m=0", "heading deg=90", "pictures"]
UNTRIED, STOWED, DIFF = "agent.rehearse=false", "sim.start_mast=stowed", "robot.profile=diff_drive"


def told(server, number):
    return server.requests[number]["messages"][1]["content"]


def replays(folder):
    replay = Replay(read_run(folder), ConfigSource())
    replay.run()
    return replay.difference() is None


def test_a_plan_takes_one_small_flat_request_and_each_step_has_its_line_result_and_cost(server):
    flight = Flight(goal=GOAL, server=server.play(writes(TEXT, require=CHECKS)), out="run").fly()
    summary = flight.mission.summary.data
    assert (summary["outcome"], summary["checked_by"], flight.of("DECIDE")[0].data["plan"]) == (
        "done",
        "planner",
        TEXT,
    )
    assert len(server.bodies) == 1 and len(server.bodies[0]) < 7000 and "battery 1" in told(server, 0)
    fields = server.requests[0]["response_format"]["json_schema"]["schema"]["properties"]
    assert list(fields) == ["observation", "hypothesis", "require", "plan"] and fields["plan"] == {
        "type": "string"
    }
    results = [(event.data["line"], event.data["cost"]) for event in flight.of("RESULT")]
    assert results == list(enumerate([2, 8, 10.81, 2, 1, 0], 1)) and summary["totals"][
        "cost"
    ] == pytest.approx(23.81)
    assert audit(read_run("run")).ok and replays("run")


def test_the_example_in_the_prompt_runs():
    example = Flight().mission.spec.config.prompts.plan_language.split("An example:\n")[1].split("\nThere")[0]
    assert Flight(plan=example).fly().ran[-2:] == ["go_to", "finish"]


def test_move_and_try_again_ends_at_the_first_good_picture():
    flight = Flight(plan="capture()\nwhile score < 0.8:\n    relocate(1)").fly()
    assert flight.ran == ["capture", *["relocate"] * 4] and flight.outcome == "done"
    assert [event.data.get("round") for event in flight.of("RESULT")] == [None, [1], [2], [3], [4]]


def test_a_square_three_times():
    text = 'for _ in range(3):\n  for side in range(4):\n    drive(2)\n    turn("left", 90)'
    flight = Flight(plan=text, sets=[DIFF], require=["travelled min_m=24"]).fly()
    assert flight.outcome == "success" and flight.of("RESULT")[-1].data["round"] == [3, 4]


def test_come_home_when_the_battery_is_low():
    text = 'try:\n  with only_while(battery > 0.95):\n    drive(10)\nexcept:\n  go_to("start")'
    flight = Flight(plan=text, sets=[DIFF], require=["at x_m=0 y_m=0"], out="run").fly()
    assert (flight.outcome, flight.ran, flight.codes) == ("success", ["drive", "go_to"], ["only_while", None])
    assert flight.of("RESULT")[0].data["path_m"] == pytest.approx(5, abs=0.1) and audit(read_run("run")).ok


def test_wait_is_in_rover_time_and_outlasts_the_limit_of_a_subtree():
    sets = ["sim.clock_rate=0.5", "tree.subtree_timeout_s=2"]
    first, second = (
        e.ts
        for e in Flight(plan="capture()\nwait(5)\ncapture()", sets=sets).fly().events
        if e.tool_name == "capture" and e.kind == "RESULT"
    )
    assert 5 <= second - first < 5.3


def test_the_live_tree_reads_like_the_plan():
    text = "close_mast()\nfor _ in range(2):\n    if x_m < 5:\n        drive(1)"
    flight = Flight(plan=text)
    node, names = flight.step_until(lambda: flight.rover.body.x_m > 1.5).runner.tree.tip(), []
    while node.name != "Chosen subtree":
        names, node = [node.name, *names], node.parent
    assert names == [
        "Plan",
        "for _ in range(2)",
        "Round",
        "if, or else",
        "if x_m < 5",
        "drive(distance_m=1)",
        "Drive 1 m",
    ]
    assert node.children[0].children[1].feedback_message == "round 2 of 2"


def test_what_follows_an_interrupted_drive_waits_for_a_standstill_and_the_next_round_starts_afresh():
    text = """
for limit in [1, 99]:
    try:
        with only_while(travelled_m < limit):
            drive(2)
    except:
        open_mast()
        close_mast()"""
    flight = Flight(plan=text, sets=[STOWED]).fly()
    assert flight.codes == ["only_while", None, None, None] and flight.rover.body.x_m == pytest.approx(
        3.1, abs=0.1
    )


def test_a_drive_that_has_failed_starts_anew_in_the_next_round_and_a_paused_one_resumes():
    text = "for _ in range(2):\n  try:\n    drive(2)\n  except:\n    wait(3)"
    stalled = Flight(
        plan=text, sets=[STOWED, faults({"kind": "wheel_stall", "at_s": 2.3, "duration_s": 5})]
    ).fly()
    assert stalled.codes == ["wheels_stalled", None, None] and stalled.rover.body.x_m > 2.8
    paused = Flight(plan=text, sets=[STOWED])
    paused.step_until(lambda: paused.rover.body.x_m > 3).runner.steer(Steer("pause"))
    paused.step_until(lambda: paused.mission.trace.tick > 200).runner.steer(Steer("resume"))
    assert paused.rover.body.x_m < 3.2 and paused.fly().rover.body.x_m == pytest.approx(4.1, abs=0.1)


CAUGHT = "while True:\n  try:\n    drive(1)\n  except:\n    stop()"


@pytest.mark.parametrize(
    ("text", "sets", "code", "results"),
    [
        (CAUGHT, ["agent.max_steps=3"], "budget_spent", 4),
        ("while True:\n  report_status()", [], "budget_spent", 201),
        ("try:\n  while x_m < 5:\n    if y_m > 1: stop()\nexcept:\n  stop()", [], "no_step", 1),
        (CAUGHT, [faults({"kind": "stale_pose", "at_s": 1, "duration_s": 3})], "state_is_stale", 1),
        (CAUGHT, [faults({"kind": "pose_jump", "at_s": 1})], "pose_jumped", 1),
        ("if score < 0.8:\n  stop()\nelse:\n  stop()", [], "stale_reading", 1),
        ("if battery > 0:\n  stop()", [faults({"kind": "stale_signal"})], "stale_reading", 1),
        ('if x_m > 1:\n  mark("rock")\ngo_to("rock")', [], "unknown_place", 1),
    ],
)
def test_what_ends_a_plan(text, sets, code, results):
    flight = Flight(plan=text, sets=[UNTRIED, STOWED, *sets]).fly()
    assert (flight.outcome, flight.codes[-1], len(flight.codes)) == ("failed", code, results)


def test_a_counted_loop_that_runs_no_step_ends_at_once():
    flight = Flight(plan="for _ in range(99999):\n  if x_m > 5: stop()", sets=[UNTRIED]).fly()
    assert flight.outcome == "done" and flight.mission.trace.tick < 20


def test_no_except_catches_an_abort_and_the_run_replays_and_forks():
    flight = Flight(do("close_mast"), written(CAUGHT), sets=[UNTRIED], out="run")
    flight.fly(interrupted=lambda: flight.rover.body.x_m > 1.5)
    assert flight.errors == [None, None, "Aborted by the operator"] and replays("run")
    fork = Replay(read_run("run"), ConfigSource(), Fork(at=2, planner="baseline", choice="open_mast"))
    fork.run()
    assert [each.tool_name for each in fork.events if each.kind == "RESULT"] == [
        "close_mast",
        "open_mast",
        "finish",
    ]


def test_nothing_runs_after_a_finish():
    flight = Flight(plan='for _ in range(3):\n  finish("give_up", "No.")\n  close_mast()\nclose_mast()').fly()
    assert (flight.outcome, flight.ran, flight.commands) == ("gave_up", ["finish"], [])


def test_a_place_is_where_it_was_last_marked():
    text = 'for _ in range(2):\n  drive(2)\n  mark("here")\n  drive(1)\n  go_to("here")\n  go_to(9, 0)'
    flight = Flight(plan=text, sets=[DIFF], out="run").fly()
    assert "arrived at X 11." in flight.of("RESULT")[-2].message and replays("run")


def test_a_refused_step_ends_the_plan_and_pays_for_no_distance(server):
    server.play(writes(TEXT.replace("close_mast", "capture")), GIVE_UP)
    flight = Flight(goal=GOAL, server=server, sets=[UNTRIED]).fly()
    assert (flight.errors, flight.commands) == ([None, "Need to close mast", None], [])
    assert flight.mission.trace.totals.cost == 1 + 5 and "Cost so far: 6." in told(server, 1)
    assert "(line 2) -> FAILED" in told(server, 1) and "4 later steps did not run" in told(server, 1)


def test_a_step_that_is_cut_short_pays_for_the_way_that_it_went():
    stall = faults({"kind": "wheel_stall", "at_s": 4})
    flight = Flight(do("drive", distance_m=10), sets=[STOWED, stall]).fly()
    assert flight.mission.trace.totals.cost == pytest.approx(5 + flight.rover.body.x_m, abs=0.02)


def test_a_claim_within_a_plan_is_judged_when_its_turn_comes(server):
    server.play(writes('relocate(3)\nfinish("done")', require=CHECKS), GIVE_UP)
    flight = Flight(goal=GOAL, server=server, sets=[UNTRIED]).fly()
    assert flight.outcome == "gave_up" and "'heading deg=90' fails" in flight.errors[1]


def test_a_planners_plan_ends_once_the_operators_checks_hold_and_a_persons_runs_through():
    text, require = "close_mast()\ndrive(1)", ["mast state=stowed"]
    planners, persons = Flight(written(text), require=require).fly(), Flight(plan=text, require=require).fly()
    assert (planners.outcome, planners.ran) == ("success", ["close_mast"])
    assert (persons.outcome, persons.ran) == ("success", ["close_mast", "drive"])


def test_a_choice_with_then_is_a_plan_of_plain_steps(server):
    reply = steps(step("close_mast", distance_m=0), step("drive", distance_m="1", direction="left"))
    flight = Flight(goal=GOAL, server=server.play(reply, GIVE_UP)).fly()
    assert flight.of("DECIDE")[0].data["plan"] == "close_mast()\ndrive(distance_m=1)"
    assert Flight(plan(do("close_mast"), do("drive", distance_m=1))).fly().ran[:2] == flight.ran[:2]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"plan": "close_mast()\ndrive(99)"}, "line 2 (drive(99)): Bad parameters"),
        ({"plan": "close_mast()\n" + "# Pad.\n" * 400 + "fly()"}, "line 402"),
        ({"plan": {"steps": []}}, '"plan" must be one text'),
        ({"plan": ""}, '"plan" must be one text'),
        ({"choice": step("close_mast"), "then": [step("fly")]}, "no step 'fly'"),
        ({"choice": step("close_mast"), "then": [step("drive", distance_m=99)]}, "distance_m is 99"),
        ({"choice": step("close_mast"), "then": "capture"}, "must be a list"),
    ],
)
def test_a_models_wrong_plan_goes_back_with_its_cause_and_nothing_runs(server, wrong, cause):
    flight = Flight(
        goal=GOAL, server=server.play(json.dumps({"hypothesis": "It should do.", **wrong}), DONE)
    ).fly()
    assert flight.ran == ["finish"] and cause in told(server, 1)


def test_another_planners_wrong_plan_is_refused_and_a_persons_is_an_input_error():
    flight = Flight(written("close_mast()\nfly()")).fly()
    assert flight.codes[0] == "bad_plan" and "line 2" in flight.errors[0] and not flight.commands
    with pytest.raises(InputError, match="line 2"):
        Flight(plan="close_mast()\nfly()")


def test_a_survey_runs_one_step_for_each_decision_whoever_plans(server):
    asked = Flight(server=server.play(steps(*[step("capture")] * 3), GIVE_UP)).fly()
    scripted = Flight(plan(*[do("capture")] * 3), goal="Survey the ground texture", sets=[UNTRIED])
    assert (
        asked.ran.count("capture")
        == scripted.step_until(lambda: scripted.mission.decisions == 2).ran.count("capture")
        == 1
    )
    assert "the limit is 1" in told(server, 1) and "Plans" not in server.requests[0]["messages"][0]["content"]


def test_a_persons_plan_from_a_file_and_its_exit_status():
    Path("go.py").write_bytes("# 前へ進む\r\nrelocate(1)\r\n".encode("cp932"))
    summary = json.loads(
        cli("run", "--plan", "go.py", "--json", env={"OPENAI_BASE_URL": "http://127.0.0.1:9"}).stdout
    )
    assert (summary["outcome"], summary["planner"], summary["totals"]["decisions"]) == ("done", "operator", 1)
    assert (
        "'at x_m=5 y_m=0' fails"
        in cli("run", "--plan", "go.py", "--require", "at x_m=5 y_m=0", status=1).stdout
    )


def test_approval_shows_the_whole_plan_its_cost_and_its_checks_and_any_step_can_be_edited(server):
    env = {"OPENAI_BASE_URL": server.play(writes(TEXT, require=["pictures"])).url}
    stdin = "9.angle_deg=5\n2.distance_m=99\n3.angle_deg=10 distance_m=1\n"
    said = cli("run", GOAL, "--approve", "--out", "run", env=env, stdin=stdin).stdout
    assert "at a cost of 23.81" in said and "with the planner's own checks (pictures)?" in said
    assert "There is no step '9'" in said and "the form is drive(" in said
    run = read_run("run")
    assert run.summary.data["state"]["yaw"] == pytest.approx(math.radians(10), abs=0.02)
    assert run.totals["cost"] == pytest.approx(2 + 6 + 5.65 + 2 + 1) and replays("run")


SKILLS = """
skills:
  snap:
    description: Drives on, and takes a picture.
    parameters: {metres: {maximum: 20}}
    plan: |
      close_mast()
      drive(metres)
      open_mast()
      capture()
  seek:
    description: Goes on until it is bright.
    plan: |
      capture()
      while score < 0.8:
          snap(2)
"""


def with_skills(text=SKILLS):
    Path("mine").mkdir(exist_ok=True)
    Path("mine/skills.yaml").write_text(text)
    return {"folder": Path("mine")}


def test_a_skill_is_one_step_and_is_charged_for_the_steps_that_it_ran():
    flight = Flight(plan="for n in [1, 2]:\n  snap(n)", **with_skills()).fly()
    assert [(each.tool_name, each.data["cost"]) for each in flight.of("RESULT")] == [
        ("snap", 11),
        ("snap", 12),
    ]
    survey = Flight(do("seek"), goal="Survey the ground texture", out="run", **with_skills()).fly()
    assert (survey.outcome, survey.ran, survey.mission.trace.totals.cost) == ("success", ["seek"], 25)
    assert audit(read_run("run")).ok and replays("run")


def test_a_skill_is_held_to_the_bounds_of_its_steps_and_to_a_budget():
    assert "in the skill snap, line 2" in Flight(do("snap", metres=15), **with_skills()).fly().errors[0]
    endless = with_skills("skills: {idle: {description: Idles., plan: 'while True: report_status()'}}")
    assert Flight(do("idle"), **endless).fly().codes[0] == "budget_spent"


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ("open_mast()", "open_mast(", r"skills\.yaml: skills\.snap: line 3"),
        ("drive(metres)", "drive(meters)", r"skills\.snap: line 2 \(drive\(meters\)\)"),
        ("open_mast()", "seek()", "cannot use itself"),
        ("seek:", "Seek now:", "names take only"),
    ],
)
def test_a_mistake_in_a_skill_is_told_before_anything_runs(before, after, cause):
    with pytest.raises(InputError, match=cause):
        Flight(**with_skills(SKILLS.replace(before, after)))


@pytest.mark.parametrize(
    "text",
    [
        "try:\n  with only_while(x_m < 2):\n    drive(9)\nexcept:\n  open_mast()",
        "drive(2)\ngo_to(900, 0)",
        "drive(1)\ndrive(9)",
    ],
)
def test_a_skill_costs_what_its_plan_does_however_it_ends(text):
    inner = {"description": "Inner.", "plan": text}
    skills = with_skills(json.dumps({"skills": {"inner": inner, "outer": {**inner, "plan": "inner()"}}}))
    costs = []
    for each in (text, "inner()", "outer()"):
        flight = Flight(plan=each, sets=[STOWED, UNTRIED], **skills)
        flight.fly(interrupted=lambda body=flight.rover.body: body.x_m > 3)
        costs.append(flight.mission.trace.totals.cost)
    assert costs == pytest.approx([costs[0]] * 3, abs=0.011) and costs[0] > 6


def test_a_persons_plan_with_skills_replays_and_forks():
    flight = Flight(plan="snap(1)\nseek()", out="run", **with_skills()).fly()
    assert flight.outcome == "done" and replays("run")
    fork = Replay(read_run("run"), ConfigSource(), Fork(at=1, planner="baseline", choice="snap metres=2"))
    assert fork.run().data["state"]["x"] == pytest.approx(2, abs=0.1)
