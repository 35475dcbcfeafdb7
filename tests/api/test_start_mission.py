import subprocess
import sys
import threading

import pytest

from curiosity_bt import api
from curiosity_bt.tracing.audit import audit

STOWED = {"sim.start_mast": "stowed"}


class Driver(api.Planner):
    is_instant = True

    def decide(self, briefing):
        return api.Decision(subtree="drive", params={"distance_m": 10}, hypothesis=" ".join(briefing.hints))


def test_a_mission_is_paused_hinted_resumed_and_aborted():
    driving, heard = threading.Event(), threading.Event()

    def on_event(event):
        if event.tool_name == "move_forward" and not driving.is_set():
            mission_is_known.wait()
            assert (mission.resume(), mission.pause(), mission.pause()) == (False, True, False)
            driving.set()
        if event.kind == "HYPOTHESIZE" and event.message == "北へ":
            heard.set()

    mission_is_known = threading.Event()
    mission = api.start_mission("Go", planner=Driver, settings=STOWED, speed=40, on_event=on_event)
    mission_is_known.set()
    assert driving.wait(100)
    with pytest.raises(TimeoutError):
        mission.wait(0.05)
    with pytest.raises(api.InputError, match="500"):
        mission.hint("x" * 501)
    assert mission.hint("北へ") and mission.resume() and heard.wait(100)
    mission.abort()
    run = mission.wait()
    assert (run.outcome, audit(run).ok, mission.done, mission.pause()) == ("aborted", True, True, False)
    assert [event.data["steer"] for event in run.events if "steer" in event.data] == [
        "pause",
        "hint",
        "resume",
    ]


def test_an_answer_counts_only_for_the_proposal_that_was_shown():
    mission = api.start_mission(require="at x_m=2 y_m=0", planner=Driver, settings=STOWED, approve=True)
    first = mission.next_proposal()
    with pytest.raises(api.InputError, match="True, False"):
        mission.answer(first, None)
    assert mission.answer(first, "n a rock")
    second = mission.next_proposal()
    assert not mission.answer(first, True) and mission.next_proposal() is second
    assert mission.answer(second, "distance_m=2")
    assert (mission.wait().outcome, mission.next_proposal()) == ("success", None)


@pytest.mark.parametrize(("answer", "outcome", "x_m"), [(True, "done", 1), (False, "failed", 0)])
def test_a_function_answers_each_proposal(answer, outcome, x_m):
    run = api.start_mission(plan="drive(1)", settings=STOWED, approve=lambda _: answer).wait()
    assert (run.outcome, round(run.summary.data["state"]["x"])) == (outcome, x_m)


@pytest.mark.parametrize(
    "given", [{"approve": lambda _: 1 / 0}, {"on_event": lambda _: 1 / 0, "approve": True}]
)
def test_an_error_in_a_callback_aborts_the_mission_and_is_raised(given):
    with pytest.raises(ZeroDivisionError):
        api.start_mission(plan="drive(1)", settings=STOWED, out="run", **given).wait()
    run = api.read_run("run")
    assert (run.outcome, run.totals["distance_m"]) == ("aborted", 0)


def test_a_listener_that_blocks_delays_no_tick_and_misses_no_event():
    release, seen = threading.Event(), []
    mission = api.start_mission(out="run", on_event=lambda event: release.wait() and seen.append(event.seq))
    assert mission.next_proposal() is None
    assert (api.read_run("run").outcome, seen) == ("success", [])
    release.set()
    assert [event.seq for event in mission.wait().events] == seen


def test_the_interpreters_exit_stops_the_rover_and_closes_the_run():
    program = f"""
import threading
from curiosity_bt.api import start_mission
moves = threading.Event()
note = lambda event: event.tool_name == "move_forward" and moves.set()
start_mission(plan="drive(10)", settings={STOWED}, speed=1, out="run", on_event=note)
moves.wait()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    run = api.read_run("run")
    assert (run.outcome, run.summary.data["standstill"], done.stderr) == ("aborted", True, "")
    assert (run.folder / "report.html").is_file()
