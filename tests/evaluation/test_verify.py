from dataclasses import replace
from pathlib import Path

import pytest

from curiosity_bt.evaluation.verify.runner import Verification
from curiosity_bt.safety.guards import INTERLOCK
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run, read_run
from support.command import cli
from support.missions import ROOT, config
from support.mutants import trusting_the_order_of_commands


def test_a_part_of_the_quick_form_finds_nothing_and_covers_plans_and_own_subtrees():
    check = Verification(config(folder=ROOT / "examples"), quick=True)
    for kind in ("guarded", "sequences", "disturbed", "paired", "planned"):
        setattr(check, kind, getattr(check, kind)[::19])  # `make bench` runs all of it.
    assert {"turn_and_look", "go_to"} <= {case.choices[0].subtree for case in check.planned}
    assert check.run(jobs=1) is None and check.checked == len(check.cases)


def test_each_form_of_plan_can_give_a_counter_example():
    check = Verification(config(), quick=True, without_guard="mast not stowed")
    check.guarded = check.sequences = check.disturbed = check.paired = []
    planned = check.planned
    for form in ("in one plan", "in a loop of tries", "under only_while"):
        check.planned = [case for case in planned if case.form == form]
        assert form in str(check.run(jobs=1).case)


def test_plans_reach_the_guards_with_no_rehearsal_and_go_on_after_an_interruption():
    check, events = Verification(config("agent.rehearse=true"), quick=True), []
    case = next(c for c in check.planned if c.until_s > 1 and c.choices[0].subtree == "drive")
    case.run(check.config, sinks=[events.append])
    assert [each.data.get("error_code") for each in events if each.kind == "RESULT"][:2] == [
        "only_while",
        None,
    ]
    assert not any("rehearsal" in each.data for each in events)


@pytest.mark.parametrize("guard", [guard.name for guard in INTERLOCK])
def test_removing_any_guard_gives_a_counter_example(guard):
    check = Verification(config(), quick=True, without_guard=guard)
    check.guarded = []
    if kind := {"stale state": "stale_pose", "mast told to rise": "slow_service"}.get(guard):
        check.sequences = []  # Only a fault shows these.
        check.disturbed = [
            case for case in check.disturbed if case.start == "mast stowed" and kind in str(case)
        ]
    found, events = check.run(jobs=1), []
    found.case.run(check.config, sinks=[events.append], without_guard=guard)
    assert not audit(Run(Path(), events)).ok


@trusting_the_order_of_commands()
def test_only_a_pair_of_disturbances_shows_that_commands_may_overtake_each_other():
    check = Verification(config(), quick=True)
    check.guarded = check.sequences = check.disturbed = []
    case = check.run(jobs=1).case
    assert len(case.faults) == 2
    for fault in case.faults:
        assert replace(case, faults=(fault,)).run(check.config).breach is None


def test_the_full_form_holds_every_sequence_of_three_and_every_tick():
    check = Verification(config())
    assert len(check.sequences) == 4 * len(check.choices) ** 3
    sweeps = [
        c for c in check.disturbed if c.start == "mast deployed" and c.choices[0].subtree == "rotate_mast"
    ]
    assert {case.abort_tick for case in sweeps} >= set(range(61))


def test_a_counter_example_can_be_replayed_and_fails_the_audit():
    said = cli("verify", "--quick", "--without", "mast not stowed", "--out", "found", status=1).stdout
    assert "with the mast not stowed" in said
    assert read_run("found").start.data["without_guard"] == "mast not stowed"
    assert "matches" in cli("replay", "found").stdout
    assert "BREACH" in cli("audit", "found", status=1).stdout
