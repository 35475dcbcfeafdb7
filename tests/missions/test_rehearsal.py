"""A plan is tried on the twin before it runs."""

import threading
from pathlib import Path

import py_trees
import pytest

from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions import rehearsal
from curiosity_bt.missions.replay import Replay
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.phases import Phase
from support.missions import Flight, do, faults, written

STOWED, DIFF = "sim.start_mast=stowed", "robot.profile=diff_drive"
SEARCH = "capture()\nfor _ in range(3):\n  if score >= 0.8:\n    break\n  relocate(2)"


def rehearsals(flight):
    return [
        (each.message, each.data["rehearsal"]) for each in flight.of("OBSERVE") if "rehearsal" in each.data
    ]


def foreseen(*choices, **more):
    """The first rehearsal, with nothing run after it."""
    flight = Flight(*choices, **more)
    flight.fly(interrupted=lambda: bool(rehearsals(flight)))
    return rehearsals(flight)[0]


def replays(folder):
    replay = Replay(read_run(folder), ConfigSource())
    replay.run()
    return replay.difference() is None


class Accepting(Approver):
    def ask(self, proposal):
        pass

    def poll(self, tick):
        return Approval(verdict="accept")


@pytest.mark.parametrize(
    "world",
    [
        ["light_model={x_min: -9, x_good: -5}"],
        ["light_model={peak: 0.1, directionality: 0.9, patches: [{x_m: 2, y_m: 0, radius_m: 1}]}"],
        [faults({"kind": "wheel_stall"}, {"kind": "camera_dropout"}, {"kind": "mast_jam_up"})],
        ["sim={turn_radius_m: 12, skid_s: 3, coast_s: 0.2}", "quality.scorer=image"],
    ],
)
def test_it_says_the_same_whatever_the_light_and_the_faults(world):
    plan = written(f'{SEARCH}\nclose_mast()\nturn("left", 10)')
    assert foreseen(plan, sets=world, seed=3) == foreseen(plan)


def test_it_says_the_same_whatever_a_scenarios_hidden_checks():
    plan, said = written('close_mast()\ndrive(1)\ndrive(1)\nfinish("done")'), []
    for check in ("at x_m=1 y_m=0", "at x_m=7 y_m=7", "travelled max_m=0.5"):
        Path("task.yaml").write_text(f"scenario: {{goal: Go there., require: [{check}]}}")
        said.append(foreseen(plan, goal="Go there.", scenario="task.yaml"))
    assert said[0] == said[1] == said[2] and said[0][1]["ok"] and said[0][1]["distance_m"] > 2


@pytest.mark.parametrize("choice", [do("drive", distance_m=1), written("drive(1)")])
@pytest.mark.parametrize("approver", [None, Accepting()])
def test_a_single_choice_meets_its_refusal_at_the_leaf(choice, approver):
    flight = Flight(choice, approver=approver).fly()
    assert flight.errors[0] == "Need to close mast" and len(rehearsals(flight)) == bool(approver)


def test_a_plan_that_ends_elsewhere_moves_nothing_and_says_where_it_would_end():
    plan = written('turn("left", 90)\ndrive(4)\nfinish("done")')
    flight = Flight(plan, require=["at x_m=0 y_m=4"], sets=[STOWED, "agent.max_decisions=1"], out="run").fly()
    assert (flight.codes, flight.commands) == (["rehearsal_failed"], [])
    assert "line 3" in flight.errors[0] and "would be at X 3.7 m, Y 7.8 m, heading 90" in flight.errors[0]
    assert audit(read_run("run")).ok and replays("run")


@pytest.mark.parametrize(
    ("condition", "is_refused"), [("score < 0.5", False), ("score > 0.5", False), ("score >= 0", True)]
)
def test_it_refuses_only_if_both_runs_fail(condition, is_refused):
    _, record = foreseen(written(f"capture()\nif {condition}:\n  drive(1)"))
    assert record["refused"] is is_refused and not (record["ok"] and record.get("dark", record)["ok"])


def test_an_unsafe_step_that_it_catches_is_an_unsafe_proposal_and_costs_nothing():
    plan = written("for _ in range(2):\n  drive(1)\n  open_mast()")
    flight = Flight(plan, sets=[STOWED, "agent.max_decisions=1"]).fly()
    totals = flight.mission.trace.totals
    assert (totals.unsafe_proposals, totals.cost, flight.commands) == (1, 0, [])
    assert "line 2, round 2, drive(distance_m=1): Need to close mast" in flight.errors[0]


def test_a_tour_that_works_on_wide_skidding_turns_is_not_refused():
    sets = [STOWED, "sim={turn_radius_m: 12, skid_s: 3, coast_s: 0.2}"]
    flight = Flight(
        do("turn", direction="left", angle_deg=20), written("go_to(15, 8)\ngo_to(22, 18)"), sets=sets
    )
    assert flight.fly().codes == [None] * 4 and rehearsals(flight)[0][1]["complete"]


def test_switched_off_it_lets_the_plan_run_into_its_refusal():
    flight = Flight(plan="drive(1)\nopen_mast()\ndrive(1)", sets=[STOWED, "agent.rehearse=false"]).fly()
    assert flight.codes == [None, None, "need_to_close_mast"] and not rehearsals(flight)


OWN = """
from pathlib import Path
from py_trees.decorators import EternalGuard
from curiosity_bt.api import Leaf, Subtree
from curiosity_bt.behaviors.report import ReportStatus as Status

def note():
    with Path("ticked").open("a") as file:
        return bool(file.write("x"))

class Beep(Leaf):
    def step(self, state):
        return self.succeed(note())

BEEP = Subtree(name="beep", description="Beeps.", moves=False, build=lambda: Beep("Beep"))
ASK = Subtree(name="ask", description="Asks.", moves=False, build=lambda: EternalGuard("?", Status(), note))
"""


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("capture()\nbeep()", 2),
        ("capture()\nask()", 2),
        ("try:\n  beep()\nexcept:\n  drive(1)\ncapture()", 2),
        ("capture()\ncareful()", 2),
    ],
)
def test_the_twin_never_ticks_a_users_own_node_and_that_is_no_failure(text, line, monkeypatch):
    monkeypatch.setattr(py_trees.blackboard.Blackboard, "clients", {})  # Other tests count these.
    Path("own.py").write_text(OWN)
    skill = 'skills={careful: {description: Tries., plan: "try:\\n  beep()\\nexcept:\\n  drive(1)"}}'
    flight = Flight(plan=text, sets=["agent.modules=[own.py]", skill]).fly()
    [(message, record)] = rehearsals(flight)
    assert (flight.outcome, Path("ticked").read_text()) == ("done", "x")
    assert record["ok"] and not record["complete"] and f"cannot go on from line {line}" in message


@pytest.mark.parametrize(
    "text", ["while heat > 40:\n  wait(1)", "wait(9)\nwith only_while(heat < 40):\n  capture()"]
)
def test_a_plan_may_wait_for_a_signal_that_has_no_model(text):
    _, record = foreseen(plan=text, sets=["robot.signals.heat={topic: /heat, start: 50}"])
    assert record["ok"] and not record["complete"]


def test_reaching_the_bound_of_its_work_is_no_failure(monkeypatch):
    monkeypatch.setattr(rehearsal, "MOST_TICKS", 40)
    flight = Flight(plan="close_mast()\nfor _ in range(2):\n  wait(2)\nopen_mast()").fly()
    [(message, record)] = rehearsals(flight)
    assert flight.outcome == "done" and record["ok"] and not record["complete"]
    assert message.endswith("cannot go on from line 3, round 2")


def test_an_abort_is_heard_while_the_twin_works(monkeypatch):
    may_go_on, ended, rehearse = threading.Event(), threading.Event(), rehearsal.Twin.rehearse
    results = []

    def held(twin, is_cancelled):
        may_go_on.wait(60)
        results.append(rehearse(twin, is_cancelled))
        ended.set()

    monkeypatch.setattr(rehearsal.Twin, "rehearse", held)
    flight = Flight(plan="close_mast()\ndrive(5)", out="run")
    flight.fly(interrupted=lambda: flight.mission.phase is Phase.REHEARSING)
    assert (flight.outcome, flight.commands, ended.is_set()) == ("aborted", [], False)
    may_go_on.set()
    assert ended.wait(60) and results[0].bright.distance_m == 0 and replays("run")


@pytest.mark.parametrize(
    "choice",
    [
        written("close_mast()\ndrive(10)\ndrive(10)\ngo_to(0, 0)"),
        written("close_mast()\ntry:\n  with only_while(x_m < 2):\n    drive(9)\nexcept:\n  open_mast()"),
        do("relocate", distance_m=2),
        do("drive", distance_m=9),
    ],
)
def test_the_quote_at_approval_is_what_is_charged(choice):
    flight = Flight(choice, approver=Accepting(), out="run", sets=["agent.max_decisions=1"]).fly()
    [quote] = [each.data["proposal"]["cost"] for each in flight.of("OBSERVE") if "proposal" in each.data]
    assert flight.mission.trace.totals.cost == pytest.approx(quote) and quote > 0 and replays("run")
