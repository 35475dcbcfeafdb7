import json
import signal
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from curiosity_bt.srv import Approve
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.model_server import HANG, REFUSED_THEN_SOLVED, choose, step, steps
from support.ros import STOWED

KEY = "sk-a-key-for-this-test-only"


def of(events, kind):
    return [event for event in events if event["kind"] == kind]


def pause(rig, paused):
    parameters = [Parameter("paused", value=paused).to_parameter_msg()]
    assert rig.call("/rover_sim/set_parameters", SetParameters, parameters=parameters).results[0].successful


def test_started_before_the_rover_it_waits_aloud_then_surveys_and_stays_up(rig):
    out, events = rig.folder / "run", rig.trace()
    supervisor = rig.start("supervisor", use_sim_time=True, out=str(out))
    rig.hears(supervisor, "Waiting for the rover's services (/move_forward,")
    rig.start_all(without=["supervisor"])

    rig.hears(supervisor, "report.html")

    run, first_trace = read_run(out), (out / "trace.jsonl").read_text()
    assert (run.outcome, run.start.data["planner"], run.start.data["rover"]) == ("success", "baseline", "ros")
    assert run.summary.data["state"]["x"] >= 4 and run.image.read_bytes().startswith(b"\xff\xd8")
    assert run.totals["refusals"] == 0 and not audit(run).breaches
    rig.until(lambda: of(events, "SUMMARY"))
    assert events == [json.loads(line) for line in first_trace.splitlines()]
    assert "success: A picture passed" in supervisor.output

    answer = rig.fly(goal="現在のローバーの状態を教えて")

    assert (answer.ok, answer.outcome, Path(answer.folder).parent) == (True, "answered", out)
    assert read_run(answer.folder).summary.data["status"]["last_score"] == run.summary.score
    assert Path(answer.folder, "report.html").is_file()
    assert (out / "trace.jsonl").read_text() == first_trace


def test_a_scripted_model_is_refused_recovers_and_reads_edited_rules_while_its_key_stays_secret(rig, server):
    server.play(*REFUSED_THEN_SOLVED)
    rig.env.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY=KEY)
    events, feedback = rig.trace(), []
    supervisor = rig.start_all()["supervisor"]
    rig.hears(supervisor, "Waiting for a goal")
    (rig.config_dir / "rules.yaml").write_text("rules:\n  mine: Prefer short drives.\n")

    result = rig.fly(feedback=lambda message: feedback.append(message.feedback))

    assert (
        (result.ok, result.outcome) == (True, "success")
        and result.score >= 0.8
        and Path(result.image).is_file()
    )
    results = [event.error_reason for event in read_run(result.folder).events if event.kind == "RESULT"]
    assert results == [None, "Need to close mast", None, None, None, None]
    told = [(each.decision, each.kind, each.subtree, each.message) for each in feedback]
    assert (2, "RESULT", "drive(distance_m=5)", "Need to close mast") in told
    assert b"Prefer short drives." in server.bodies[0] and f"Bearer {KEY}" in server.headers[0].values()

    server.play(choose("finish", f"The key is {KEY}.", outcome="give_up", answer=KEY))
    assert KEY not in rig.fly(goal=f"Say {KEY}").message
    rig.until(lambda: len(of(events, "SUMMARY")) == 2)
    assert KEY not in json.dumps(events)
    assert not [
        path for path in rig.folder.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()
    ]


def test_checks_and_an_edited_plan_with_go_to(rig, server):
    server.play(steps(step("close_mast"), step("go_to", x_m=9, y_m=9), step("open_mast")))
    rig.env.update(OPENAI_BASE_URL=server.url)
    supervisor = rig.start_all(approve=True)["supervisor"]
    handle = rig.send_goal(goal="Go there", require=["at x_m=3 y_m=0.5", "mast state=deployed"])
    rig.hears(supervisor, "awaits approval")

    assert rig.call("/supervisor/approve", Approve, line="edit x_m=3 2.y_m=0.5").ok

    result = rig.outcome(handle)
    assert (result.outcome, result.checked_by, len(server.bodies)) == ("success", "operator", 1)
    assert (
        result.checks[1] == "mast state=deployed holds: mast deployed" and audit(read_run(result.folder)).ok
    )


def test_while_a_model_hangs_a_second_goal_is_refused_and_abort_works(rig, server):
    server.play(HANG)
    rig.env.update(OPENAI_BASE_URL=server.url)
    rig.start_all()
    first = rig.send_goal(goal="Look about")
    rig.until(server.asked.is_set)

    assert not rig.send_goal(goal="Something else").accepted
    assert rig.call("/supervisor/abort").message == "Sent a stop, and aborted the mission."
    assert rig.outcome(first).outcome == "aborted"
    assert rig.call("/supervisor/abort").message == "Sent a stop. No mission ran."


def test_bad_goals_are_explained_and_cancelling_a_drive_stops_the_rover(rig):
    rig.configure(sim=STOWED)
    rig.start_all(speed=0.25)
    bad = {
        "The limit is 2,000": {"goal": "x" * 2001},
        "Did you mean 'survey'?": {"kind": "survy"},
        "y_m is missing": {"require": ["at x_m=1"]},
        "Bad parameters": {"choice": "drive distance_m=99"},
    }
    for words, goal in bad.items():
        result = rig.fly(**goal)
        assert (result.outcome, result.folder) == ("not_started", "") and words in result.message
    handle = rig.send_goal(choice="drive distance_m=10")
    rig.until_moving()

    assert rig.result(handle.cancel_goal_async()).goals_canceling

    ending = rig.result(handle.get_result_async())
    assert (ending.status, ending.result.outcome) == (GoalStatus.STATUS_CANCELED, "aborted")
    rig.until_still()


def test_a_paused_clock_fails_no_mission_and_abort_works_during_it(rig):
    rig.configure(sim=STOWED, safety={"silence_s": 1, "command_timeout_s": 2, "stop_deadline_s": 3})
    events = rig.trace()
    rig.start_all(speed=2.0)
    handle = rig.send_goal(choice="drive distance_m=5")
    rig.until_moving()

    pause(rig, True)
    rig.until(lambda: "move_stop" in [event["tool_name"] for event in of(events, "ACT")])
    rig.spin(4)  # Past the deadline for a standstill.
    pause(rig, False)

    assert rig.outcome(handle).outcome == "done"
    assert of(events, "RESULT")[0]["ok"] and not of(events, "ERROR")

    rig.until_still()
    handle = rig.send_goal(choice="drive distance_m=10")
    rig.until_moving()
    pause(rig, True)
    assert rig.call("/supervisor/abort").success
    assert rig.outcome(handle).outcome == "aborted"
    pause(rig, False)
    rig.until_still()


def test_a_capture_waits_a_paused_clock_out(rig):
    rig.configure(ros={"frame_wait_s": 1.5})
    supervisor = rig.start_all(speed=0.5)["supervisor"]
    rig.hears(supervisor, "Waiting for a goal")
    pause(rig, True)
    handle = rig.send_goal(choice="capture")

    rig.spin(2.5)  # Past the capture node's own wait.
    pause(rig, False)

    assert rig.outcome(handle).outcome == "done"


def test_after_the_simulator_is_restarted_and_its_clock_rewound_missions_go_on(rig):
    nodes = rig.start_all()
    first = read_run(rig.fly(choice="relocate distance_m=4.5").folder)
    nodes["rover_sim"].signal(signal.SIGINT)
    assert rig.status_of(nodes["rover_sim"]) == 0

    rig.start("rover_sim", use_sim_time=True)
    rig.until(lambda: read_run(rig.fly(kind="question").folder).summary.data["state"]["x"] == 0)

    second = read_run(rig.fly(choice="capture").folder)
    assert (first.totals["best_score"] >= 0.9, second.totals["best_score"]) == (True, 0)
    assert second.start.ts > first.summary.ts


def test_faults_of_the_rover_fail_a_subtree_or_are_overcome(rig):
    faults = [{"kind": "camera_corrupt"}, {"kind": "lost_command", "command": "move_stop"}]
    rig.configure(sim={"faults": faults})
    rig.start_all()

    result = rig.fly(choice="relocate distance_m=1")

    assert "The camera's frame is corrupt" in result.message
    assert read_run(result.folder).summary.data["standstill"]


def test_a_drive_waits_for_a_ruling_by_service(rig):
    rig.configure(sim=STOWED)
    events = rig.trace()
    rig.start_all(approve=True)

    def rule(line, **more):
        return rig.call("/supervisor/approve", Approve, line=line, **more)

    def propose():
        events.clear()
        handle = rig.send_goal(choice="drive distance_m=9")
        rig.until(lambda: any("proposal" in event.get("data", {}) for event in events))
        return handle

    assert rule("accept").message == "Nothing awaits approval."
    handle = propose()
    assert not any(rule(line).ok for line in ("", "maybe", "edit distance_m=99"))
    assert not rule("accept", decision=7).ok
    assert rule("reject 岩がある").ok
    assert "Rejected by the operator: 岩がある" in rig.outcome(handle).message
    assert rig.adapter_status()["x"] == 0

    handle = propose()
    assert rule("edit distance_m=1").message == "edit: drive(distance_m=1)"
    assert rig.outcome(handle).outcome == "done"
    assert 1 <= rig.adapter_status()["x"] < 9


def test_with_no_rover_it_gives_up_and_says_what_was_missing(rig):
    rig.configure(ros={"startup_timeout_s": 1})
    supervisor = rig.start("supervisor")

    assert rig.status_of(supervisor) == 1
    for words in ("Gave up after 1 s", "/move_stop", "/joint_states", "the adapter node", "doctor --ros"):
        assert words in supervisor.output
    assert not (rig.folder / "runs").exists()


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"planner": "basline"}, "Did you mean 'baseline'?"),
        ({"planner": "llm"}, "needs OPENAI_API_KEY"),
        ({"config_dir": "nowhere"}, "The config is a folder"),
        ({"approve": "perhaps"}, "approve must be true or false"),
    ],
)
def test_a_bad_parameter_is_explained(rig, parameters, words):
    supervisor = rig.start("supervisor", **parameters)

    assert rig.status_of(supervisor) == 2
    assert words in supervisor.output
