import json
from pathlib import Path

import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.version import VERSION
from curiosity_bt.config.loader import ConfigSource, shipped_scenarios
from curiosity_bt.missions.replay import Fork, Replay
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run, read_run
from curiosity_bt.tracing.writer import to_json
from support.in_process import run_command
from support.missions import ROOT, Flight, do
from support.model_server import HANG, REFUSED_THEN_SOLVED, error


def recorded(flight, edit=lambda line: line, most=None):
    """The flight as it is read back from a file."""
    Path("trace.jsonl").write_text("".join(edit(to_json(event)) + "\n" for event in flight.events[:most]))
    return read_run(".")


def replayed(run, *assignments, fork=None, folder=None):
    replay = Replay(run, ConfigSource(assignments=assignments, folder=folder), fork)
    replay.run()
    return Run(run.folder, replay.events), replay.difference()


def decisions(run):
    return [event.message for event in run.events if event.kind == "DECIDE"]


@pytest.mark.parametrize(
    "scenario", [*(name for name in shipped_scenarios() if not name.startswith("task_")), "task_return"]
)
def test_a_random_mission_replays_exactly_in_every_scenario(scenario):
    flight = Flight(planner="random", scenario=scenario, seed=5).fly()
    again, difference = replayed(recorded(flight))
    assert difference is None
    assert [(e.tick, e.kind) for e in again.events] == [(e.tick, e.kind) for e in flight.events]


@pytest.mark.parametrize("script", [["prose", *REFUSED_THEN_SOLVED], [error(401)]])
def test_a_models_run_replays_with_no_request(server, script):
    run = recorded(Flight(server=server.play(*script)).fly())
    server.play(HANG)
    again, difference = replayed(run)
    assert (difference, again.outcome, server.bodies, again.totals["tokens"]) == (None, run.outcome, [], 0)


def test_an_abort_replays_mid_drive_and_mid_request(server):
    driving = Flight()
    driving.fly(interrupted=lambda: driving.rover.body.x_m > 1)
    asking = Flight(server=server.play(HANG)).fly(interrupted=server.asked.is_set)
    for flight in (driving, asking):
        again, difference = replayed(recorded(flight))
        assert (difference, again.outcome) == (None, "aborted")


@pytest.mark.parametrize("most", [1, 3, 8, 120])
def test_an_unfinished_run_is_compared_as_far_as_it_goes(most):
    assert replayed(recorded(Flight().fly(), most=most))[1] is None


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('"score":1.0', '"score":0.9', "score 0.9"),
        ('"tool_name":"mast_open"', '"tool_name":"mast_rotate"', "command mast_rotate"),
        ('"params":{"distance_m":5.0}', '"params":{"distance_m":4.0}', "relocate(distance_m=4)"),
        ('"SUCCESS","mast stowed"', '"FAILURE","mast stowed"', "'Close mast' is FAILURE"),
    ],
)
def test_the_first_difference_is_named(old, new, named):
    _, difference = replayed(recorded(Flight().fly(), lambda line: line.replace(old, new)))
    assert named in str(difference)


def test_a_fork_keeps_the_earlier_decisions_under_the_earlier_settings():
    run = recorded(Flight().fly())
    fork, _ = replayed(run, "agent.catalogue=primitive", "light_model.x_min=-5", fork=Fork(at=3))
    assert decisions(fork) == [
        "capture",
        "look_around",
        "close_mast",
        "drive(distance_m=5)",
        "open_mast",
        "capture",
    ]
    assert [event.score for event in fork.events if event.kind == "RESULT"][:2] == [0, 0]
    assert replayed(fork)[1] is None


def test_a_fork_can_change_one_decision_by_hand():
    fork, _ = replayed(recorded(Flight().fly()), fork=Fork(at=2, choice="relocate distance_m=4.5"))
    assert (decisions(fork), fork.outcome) == (["capture", "relocate(distance_m=4.5)"], "success")


@pytest.mark.parametrize(
    ("fork", "assignments", "cause"),
    [(Fork(at=4), [], "from 1 to"), (Fork(at=2), ["safety.dwell_s=1"], "only with --fork-at 1")],
)
def test_an_impossible_fork_is_refused(fork, assignments, cause):
    with pytest.raises(InputError, match=cause):
        replayed(recorded(Flight().fly()), *assignments, fork=fork)


def test_a_ros_run_is_compared_without_its_timing():
    def as_on_ros(line):
        record = json.loads(line.replace('"rover":"embedded"', '"rover":"ros"'))
        return json.dumps({**record, "tick": record["tick"] * 3})

    again, difference = replayed(recorded(Flight().fly(), as_on_ros))
    assert (difference, again.outcome) == (None, "success")


def test_a_replay_imports_own_subtrees_only_when_the_user_names_them():
    run = recorded(Flight(folder=ROOT / "examples", planner="random", seed=1).fly())
    with pytest.raises(InputError, match="never imports"):
        replayed(run)
    assert replayed(run, folder=ROOT / "examples")[1] is None


@pytest.mark.parametrize("name", ["baseline", "smollm2", "plan", "fork", "first_fork"])
def test_another_versions_run_replays_under_todays_code_and_says_so(name):
    said = " ".join(run_command("replay", ROOT / "tests/data/runs" / name).split())
    assert f"Version 0.1.0 recorded this run. Its choices were played by version {VERSION}" in said
    assert "The replay matches: choices and results." in said


def test_an_unsafe_run_of_another_version_does_not_recur():
    again, difference = replayed(read_run(ROOT / "tests/data/runs/overtaken_open"))
    assert difference is not None and audit(again).ok


def of_another_version(line):
    """Its steps took half the ticks, and its reasons had other words."""
    record = json.loads(
        line.replace(f'"version":"{VERSION}"', '"version":"0.0.1"').replace("Need to", "Must")
    )
    return json.dumps({**record, "tick": record["tick"] // 2})


@pytest.mark.parametrize("aborts", [False, True])
def test_another_versions_ticks_and_words_are_not_compared_but_its_results_are(aborts):
    flight = Flight(do("drive", distance_m=1), do("relocate", distance_m=1), do("relocate", distance_m=4))
    flight.fly(interrupted=lambda: aborts and flight.rover.body.x_m > 2)
    run = recorded(flight, of_another_version)
    again, difference = replayed(run)
    assert (difference, again.outcome) == (None, flight.outcome)
    assert "drive fails with: Must close mast" in str(replayed(run, "sim.start_mast=stowed")[1])


def test_a_fork_of_another_versions_run_says_so():
    arguments = ("--fork-at", "4", "--planner", "baseline", "--out", "fork")
    assert "Version 0.1.0 recorded" in run_command("replay", ROOT / "tests/data/runs/baseline", *arguments)
    assert "by version 0.1.0" in read_run("fork").start.data["note"]
