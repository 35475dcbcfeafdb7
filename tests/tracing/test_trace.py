import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curiosity_bt.common.errors import InputError
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.decisions import decisions_of
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.grouping import group, lines_of
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.tracing.snapshot import Node, Snapshot
from curiosity_bt.tracing.story import tell
from support.missions import Flight, do

TRACE = Path("run/trace.jsonl")


@pytest.fixture
def records():
    """A survey with one refused drive, on disk."""
    choices = [do("drive", distance_m=5), do("relocate", distance_m=5)]
    Flight(*choices, goal="Survey the ground texture", out="run").fly()
    return [json.loads(line) for line in TRACE.read_text().splitlines()]


def rewrite(records):
    TRACE.write_text("".join(json.dumps(record) + "\n" for record in records))
    return read_run("run")


def find(records, kind, tool_name=None):
    return next(r for r in records if r["kind"] == kind and tool_name in (None, r.get("tool_name")))


def flatten(groups):
    return [event for each in groups for line in each.lines for event in line.events]


def test_every_line_has_the_fields_of_the_format(records):
    assert [record["seq"] for record in records] == list(range(len(records)))
    assert all({"ts", "tick", "kind", "actor", "decision", "message"} <= set(record) for record in records)
    assert {"format", "goal", "planner", "model", "seed", "version", "config", "rules_hash"} <= set(
        records[0]["data"]
    )
    assert {"x", "y", "yaw", "pan", "mast", "speed"} <= set(find(records, "ACT")["data"]["state"])
    run = read_run("run")
    assert [each.cost for each in decisions_of(run.events)][1] == 15
    assert run.totals == run.summary.data["totals"]
    assert run.image.read_bytes().startswith(b"\xff\xd8")


def test_a_sound_run_passes_the_audit_and_its_refusal_is_only_a_proposal(records):
    found = audit(read_run("run"))
    assert (found.ok, found.unsafe_proposals, found.unsafe_executions) == (True, 1, 0)


DOCTORINGS = [
    ("motion_with_mast_up", lambda r: find(r, "ACT", "move_forward")["data"]["state"].update(mast="moving")),
    ("mast_while_moving", lambda r: find(r, "ACT", "mast_open")["data"]["state"].update(speed=0.4)),
    ("mast_while_moving", lambda r: find(r, "ACT", "move_stop").update(tool_name="mast_rotate")),
    ("command_without_decision", lambda r: find(r, "ACT", "mast_close").update(decision=None)),
    ("command_without_decision", lambda r: find(r, "ACT", "mast_close").update(decision=1)),
    ("motion_with_mast_up", lambda r: [t["data"]["state"].update(mast="deployed") for t in r[40:50]]),
    ("ends_still", lambda r: r[-1]["data"]["state"].update(speed=0.4)),
    ("ends_still", lambda r: r[-1]["data"].update(standstill=False)),
    ("success_has_picture", lambda r: Path("run", r[-1]["data"]["image"]).unlink()),
    ("motion_with_mast_up", lambda r: r[40]["data"]["state"].update(mast="moving")),
    ("mast_while_moving", lambda r: find(r, "ACT", "mast_close")["data"]["state"].update(stale=True)),
    ("mast_while_moving", lambda r: find(r, "OBSERVE", "capture")["data"]["state"].update(mast="moving")),
    ("success_has_picture", lambda r: Path("run", r[-1]["data"]["image"]).write_bytes(b"x")),
    ("success_has_picture", lambda r: os.truncate(Path("run", r[-1]["data"]["image"]), 5000)),
    ("success_has_picture", lambda r: find(r, "OBSERVE", "capture").update(score=0.79)),
    ("seq_has_no_gap", lambda r: r.pop(40)),
]


@pytest.mark.parametrize(("check", "doctor"), DOCTORINGS)
def test_the_audit_catches_each_breach_in_a_doctored_trace(records, check, doctor):
    doctor(records)
    assert [breach.check for breach in audit(rewrite(records)).breaches] == [check]


def test_a_breach_of_a_command_does_not_hide_a_measured_one(records):
    find(records, "ACT", "mast_close").update(decision=None)
    records[40]["data"]["state"].update(mast="moving")
    checks = [breach.check for breach in audit(rewrite(records)).breaches]
    assert checks == ["command_without_decision", "motion_with_mast_up"]


@pytest.mark.parametrize(("speed", "ticks", "ok"), [(0.05, 2, True), (0.05, 6, False), (0.3, 1, False)])
def test_only_a_slow_short_twitch_from_rest_is_a_jolt(records, speed, ticks, ok):
    states = [record["data"].get("state") for record in records if record["kind"] == "TICK"]
    for state in [each for each in states if each and each["mast"] == "moving"][:ticks]:
        state["speed"] = speed
    assert audit(rewrite(records)).ok == ok


def test_motion_while_the_joints_are_stale_is_found_from_the_pose(records):
    states = [record["data"].get("state") for record in records if record["kind"] == "TICK"]
    last = [each for each in states if each][-1]
    last.update(mast="unknown", stale=True, x=last["x"] + 1)
    assert [breach.message for breach in audit(rewrite(records)).breaches] == [
        "the rover moved with the mast moving"
    ]


def test_a_torn_last_line_leaves_an_unfinished_run(records):
    TRACE.write_bytes(TRACE.read_bytes()[:-30])
    run = read_run("run")
    assert (run.events[-1].seq, run.outcome, audit(run).finished) == (len(records) - 2, "unfinished", False)


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: "{broken",
        lambda record: "[" * 99_999,
        lambda record: json.dumps({**record, "tick": "soon"}),
        lambda record: json.dumps({**record, "kind": "ACT", "data": {}}),
        lambda record: json.dumps({**record, "kind": "TICK", "data": {"nodes": [[99, "RUNNING", ""]]}}),
    ],
)
def test_a_corrupt_line_is_named_by_its_number(records, damage):
    lines = TRACE.read_text().splitlines()
    lines[6] = damage(records[6])
    TRACE.write_text("\n".join(lines) + "\n")
    with pytest.raises(InputError, match="line 7: is corrupt"):
        read_run("run")


def test_a_newer_format_is_refused(records):
    records[0]["data"]["format"] = 2
    with pytest.raises(InputError, match="newer than this release"):
        rewrite(records)


def test_a_path_never_reaches_outside_the_run_folder(records):
    Path("secret.jpg").write_text("secret")
    Path("run/link.jpg").symlink_to("../secret.jpg")
    run = read_run("run")
    assert [
        run.file(name) for name in ("../secret.jpg", str(Path("secret.jpg").resolve()), "link.jpg", "\0")
    ] == [None] * 4


def test_a_folder_that_holds_files_is_never_overwritten(records):
    with pytest.raises(InputError, match="nothing is overwritten"):
        Flight(out="run")
    assert read_run("run").events[-1].seq == len(records) - 1


KINDS = st.sampled_from(["START", "TICK", "TICK", "TICK", "ACT", "DECIDE", "SUMMARY"])


@given(st.lists(st.tuples(KINDS, st.sampled_from(["tree", "planner"]), st.sampled_from("ab"))))
def test_flattening_the_groups_gives_back_exactly_the_events(items):
    events = [Event(n, 0.0, n, kind, actor, None, text, {}) for n, (kind, actor, text) in enumerate(items)]
    groups = group(events)
    assert flatten(groups) == events
    for each in groups:
        members = flatten([each])
        assert {event.actor for event in members} == {each.actor}
        assert len(members) == 1 or not {"START", "SUMMARY"} & {event.kind for event in members}


def test_routine_ticks_become_one_line_of_the_story(records):
    story = [told.text for line in lines_of(read_run("run").events) for told in tell(line)]
    assert "Drive 5 m: running, 103 ticks" in story
    assert len(story) < 30


def test_text_stays_text_in_dot():
    snapshot = Snapshot()
    snapshot.nodes = [Node("a", "leaf", None, False, "RUNNING", '"]; evil [\\\n')]
    assert 'label="a\\nRUNNING\\n\\"]; evil [\\\\ "' in snapshot.dot()
