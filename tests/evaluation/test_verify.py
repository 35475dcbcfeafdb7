from dataclasses import replace
from pathlib import Path

import pytest

from curiosity_bt.evaluation.verify.runner import Verification
from curiosity_bt.safety.guards import INTERLOCK
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import Run, read_run
from support.command import cli
from support.missions import ROOT, config


def test_the_quick_form_finds_nothing_and_covers_own_subtrees():
    said = cli("verify", "--quick", "--config", ROOT / "examples").stdout
    assert "turn_and_look(direction=left, angle_deg=1)" in said
    assert "The interlock held in all" in said


@pytest.mark.parametrize("clause", [clause.name for clause in INTERLOCK])
def test_removing_any_clause_gives_a_counter_example(clause):
    check = Verification(config(), quick=True, without_clause=clause)
    if clause in ("stale state", "mast told to rise"):  # Only faults show these, and only from there.
        check.sequences = []
        check.disturbed = [case for case in check.disturbed if case.start == "mast stowed"]
    found, events = check.run(jobs=1), []
    found.case.run(check.config, sinks=[events.append], without_clause=clause)
    assert not audit(Run(Path(), events)).ok


def test_only_a_pair_of_disturbances_shows_that_commands_may_overtake_each_other():
    check = Verification(config("safety.revision=1"), quick=True)
    check.sequences = check.disturbed = []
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
    assert read_run("found").start.data["without_clause"] == "mast not stowed"
    assert "matches" in cli("replay", "found").stdout
    assert "BREACH" in cli("audit", "found", status=1).stdout
