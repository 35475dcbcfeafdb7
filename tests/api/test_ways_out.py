"""However a mission ends, the rover is stopped and the run folder is complete."""

import itertools
import os
import random
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from curiosity_bt import api
from curiosity_bt.tracing.audit import audit
from support.command import cli
from support.missions import Flight, do
from support.model_server import choose

NO_PICTURES = {"sim.faults": [{"kind": "camera_corrupt"}], "agent.max_decisions": 2}


def assert_closed(folder, outcome):
    run = api.read_run(folder)
    commands = [event.tool_name for event in run.events if event.kind == "ACT"]
    assert run.outcome in outcome.split() and commands[-1] == "move_stop"
    assert audit(run).ok and (run.folder / "report.html").is_file()
    return run


def is_driving(event):
    return event.kind == "TICK" and event.data.get("state", {}).get("speed", 0) > 0.4


@pytest.mark.parametrize(
    ("when", "error", "outcome"),
    [
        (is_driving, ValueError("mine"), "failed"),
        (is_driving, SystemExit(3), "failed"),
        (is_driving, KeyboardInterrupt(), "aborted"),
        (lambda event: event.tool_name == "move_forward", ValueError("mine"), "failed"),
        (lambda event: True, ValueError("mine"), "failed"),
        (lambda event: event.kind == "SUMMARY", ValueError("mine"), "success"),
    ],
)
def test_an_error_in_on_event_is_raised_after_the_run_is_closed(when, error, outcome):
    def listen(event):
        if when(event):
            raise error

    with pytest.raises(type(error)):
        api.run_mission(out="run", on_event=listen)
    assert_closed("run", outcome)


def run_beside_a_drive(server, monkeypatch, body):
    """Runs a drive beside a leaf that does `body` on each tick once the rover is under way."""
    Path("mine.py").write_text(f"""
import sys, numpy, py_trees
from curiosity_bt.api import *

class Mine(py_trees.behaviour.Behaviour):
    ticks = 0

    def update(self):
        self.ticks += 1
        if self.ticks > 8:
            {body}
        return py_trees.common.Status.RUNNING

policy = py_trees.common.ParallelPolicy.SuccessOnOne()
both = lambda: py_trees.composites.Parallel("Both", policy, [Drive(distance_m=2), Mine("Mine")])
A = Subtree(name="mine", description="", moves=True, build=both)
""")
    server.play(choose("mine"), choose("finish", outcome="done", answer=""))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    settings = {"agent.modules": [Path("mine.py").resolve()], "sim.start_mast": "stowed"}
    return api.run_mission("Go", settings=settings, out="run")


@pytest.mark.parametrize(
    ("body", "outcome", "words"),
    [
        ("self.feedback_message = numpy.arange(3) * self.ticks", "done", "[ 0 10 20]"),
        ("self.feedback_message = type('Odd', (), {'__str__': lambda _: 1 / 0})()", "done", "(Odd)"),
        ("sys.exit(1)", "failed", "The tree raised SystemExit"),
        ("raise GeneratorExit", "failed", "The tree raised GeneratorExit"),
    ],
)
def test_whatever_a_leaf_does_the_run_is_closed(server, monkeypatch, body, outcome, words):
    run_beside_a_drive(server, monkeypatch, body)
    assert_closed("run", outcome)
    assert words in Path("run/trace.jsonl").read_text()


def test_a_keyboard_interrupt_inside_a_leaf_is_passed_on_after_the_stop(server, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        run_beside_a_drive(server, monkeypatch, "raise KeyboardInterrupt")
    assert_closed("run", "aborted")


def test_when_no_tick_works_any_more_a_stop_is_sent_and_the_run_is_closed():
    flight = Flight(do("drive", distance_m=5), sets=["sim.start_mast=stowed"])
    flight.step_until(lambda: flight.rover.body.x_m > 0.3)
    flight.rover.take_replies = lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        flight.run()
    assert (flight.outcome, flight.events[-1].data["standstill"]) == ("failed", False)
    flight.rover.step(0.1)
    assert flight.rover.body.target_mps == 0


def test_ctrl_c_at_any_instant_leaves_a_whole_run():
    """The instant is counted in calls, not in time, so that it is the same on every machine."""

    def run(out, at_call):
        calls = None

        def count(*_):
            if calls is not None and next(calls) == at_call:
                os.kill(os.getpid(), signal.SIGINT)

        def begin(_):
            nonlocal calls
            calls = calls or itertools.count()

        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.setprofile(count)
        try:
            api.run_mission(settings={"sim.start_mast": "stowed", **NO_PICTURES}, out=out, on_event=begin)
        finally:
            sys.setprofile(None)
            signal.signal(signal.SIGINT, before)
        return next(calls)

    run("warm", None)
    total, outcomes = run("whole", None), set()
    for at_call in random.Random(0).sample(range(int(total * 0.9)), 25):
        with pytest.raises(KeyboardInterrupt):
            run(str(at_call), at_call)
        outcomes.add(assert_closed(str(at_call), "aborted gave_up failed").outcome)
    assert len(outcomes) > 1  # Some came during the mission, and some while the report was written.


def test_sigterm_closes_the_run_and_then_ends_the_program_as_it_would_have():
    program = (
        "import os, signal; from curiosity_bt.api import run_mission\n"
        "kill = lambda event: event.tool_name == 'move_forward' and os.kill(os.getpid(), signal.SIGTERM)\n"
        "run_mission(out='run', on_event=kill)"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -signal.SIGTERM
    assert_closed("run", "aborted")


def test_a_programs_own_signal_handler_keeps_its_meaning():
    heard = []

    def hang_up(event):
        if event.kind == "START":
            os.kill(os.getpid(), signal.SIGHUP)

    before = signal.signal(signal.SIGHUP, lambda number, _: heard.append(number))
    try:
        run = api.run_mission(scenario="already_bright", on_event=hang_up)
    finally:
        signal.signal(signal.SIGHUP, before)
    assert (run.outcome, heard) == ("success", [signal.SIGHUP])


def test_a_mission_runs_on_any_thread():
    runs = []
    thread = threading.Thread(target=lambda: runs.append(api.run_mission(settings=NO_PICTURES)))
    thread.start()
    thread.join()
    assert runs[0].summary is not None


def test_a_disk_that_fills_on_the_last_line_is_reported():
    command = ["ask", "--planner", "baseline"]
    cli(*command, "--out", "whole")
    size = Path("whole/trace.jsonl").stat().st_size - 20
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"
    program = f"{limit}; from curiosity_bt.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-B", "-c", program, *command], capture_output=True, text=True)
    assert done.returncode == 1 and "answered" in done.stdout
    assert "Cannot write the run folder: File too large" in done.stderr
