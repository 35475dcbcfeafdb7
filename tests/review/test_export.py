"""The MCAP file is written with rosbags, and read back here with the mcap library."""

import contextlib
import csv
import json
import math
import resource
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

from curiosity_bt.common.errors import InputError
from curiosity_bt.review.export.bag import write_mcap
from curiosity_bt.review.export.messages import Messages
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.folder import RunFolder, new_folder
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.reader import Run, read_run
from curiosity_bt.tracing.writer import Trace, to_json
from curiosity_bt.trees.approval import Approver
from support.command import cli
from support.in_process import run_command
from support.looping_plan import looping_run
from support.missions import ROOT, Flight, do, plan


@contextlib.contextmanager
def room_for(size):
    """A write past this size of file fails, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    kept, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # An import would leave half a .pyc.
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        sys.dont_write_bytecode = kept


def read_back(path):
    topics = defaultdict(list)
    with open(path, "rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        assert reader.get_header().profile == "ros2"
        for _, channel, record, message in reader.iter_decoded_messages():
            topics[channel.topic].append((record.log_time / 1e9, message))
    return topics


def test_an_mcap_file_holds_the_whole_run_in_rover_time():
    choices = (
        do("capture"),
        do("relocate", distance_m=2),
        do("close_mast"),
        do("turn", direction="left", angle_deg=20),
    )
    run = Flight(*choices, goal="岩を見て", folder=ROOT / "examples/crater", out="run").fly().report()
    cli("export", "run", "--format", "mcap", "--out", "new/run.mcap")
    topics, end = read_back("new/run.mcap"), run.summary.data["state"]
    sent = [json.loads(message.data) for _, message in topics["/trace/events"]]
    assert sent == [json.loads(to_json(event)) for event in run.events]
    assert [time_s for time_s, _ in topics["/trace/events"]] == pytest.approx(
        [event.ts for event in run.events]
    )
    pose, (tf,) = topics["/pose"][-1][1].pose, topics["/tf"][-1][1].transforms
    assert (pose.position.x, pose.position.y) == (end["x"], end["y"]) and tf.transform.translation.x == end[
        "x"
    ]
    assert 2 * math.asin(tf.transform.rotation.z) == pytest.approx(end["yaw"])
    assert (tf.header.frame_id, tf.child_frame_id) == ("odom", "base_footprint")
    assert topics["/path"][-1][1].poses[-1].pose.position.x == pytest.approx(end["x"], abs=0.1)
    joints = topics["/joint_states"][-1][1]
    assert dict(zip(joints.name, joints.position, strict=True))["mast_p_joint"] == 1.57
    pictures = [bytes(message.data) for _, message in topics["/capture/image_raw/compressed"]]
    assert pictures == [path.read_bytes() for path in sorted(Path("run/captures").iterdir())]
    markers = topics["/visualization_marker_array"][0][1].markers
    assert [each.text for each in markers if each.text] == [
        "Keep out: crater",
        "Keep in: yard",
        "Bright zone",
    ]
    assert topics["/rosout"][0][1].msg == "goal: 岩を見て"
    assert "nothing is overwritten" in cli("export", "run", "--out", "new/run.mcap", status=2).stderr


def test_both_exports_hold_each_steps_line_and_round():
    run = looping_run(Path("run"))
    run_command("export", "run", "--out", "steps.csv")
    rows = csv.DictReader(Path("steps.csv").read_text("utf-8-sig").splitlines())
    assert [[row[name] for name in ("subtree", "line", "round", "ok")] for row in rows] == [
        ["drive", "4", "[1]", "True"],
        ["drive", "4", "[2]", "False"],
        ["open_mast", "6", "", "True"],
    ]
    write_mcap(run, Path("run.mcap"))
    topics = read_back("run.mcap")
    assert [message.data for _, message in topics["/plan/line"]] == [0, 4, 4, 6]
    assert [list(message.data) for _, message in topics["/plan/round"]] == [[], [1], [2], []]


def test_the_markers_hold_places_marks_and_both_predicted_paths():
    plan = 'capture()\nclose_mast()\nif score > 0.8:\n    drive(2)\nelse:\n    drive(1)\nmark("here")'
    run = Flight(plan=plan, sets=['places={"ridge": {"x_m": 6, "y_m": 3}}'], out="run").fly().report()
    markers = [each for topic, _, sent in Messages(run) if "marker" in topic for each in sent.markers]
    named = {each.text: each.pose.position.x for each in markers if each.ns == "places" and each.text}
    assert named == pytest.approx({"ridge": 6, "here": 1}, abs=0.1)
    assert [each.points[-1].x for each in markers if each.ns == "prediction"] == pytest.approx(
        [2, 1], abs=0.1
    )


def test_csv_has_a_row_for_each_step_with_what_ran_and_a_formula_stays_text():
    class Editor(Approver):
        def ask(self, proposal):
            pass

        def poll(self, tick):
            return Approval(verdict="edit", params={"2.distance_m": 1.0})

    choice = replace(
        plan(do("close_mast"), do("drive", distance_m=5)),
        hypothesis='=HYPERLINK("x")\n岩',
        observation=" ＠x",
    )
    run = Flight(choice, out="run", approver=Editor()).fly().report()
    run_command("export", "run", "--out", "steps.csv")
    rows = list(csv.DictReader(Path("steps.csv").read_text("utf-8-sig").splitlines(keepends=True)))
    assert [(row["decision"], row["step"], row["subtree"]) for row in rows] == [
        ("1", "1", "close_mast"),
        ("1", "2", "drive"),
        ("2", "1", "finish"),
    ]
    drive = rows[1]
    assert (drive["hypothesis"], drive["observation"]) == ('\'=HYPERLINK("x")\n岩', "' ＠x")
    assert [json.loads(drive[name]) for name in ("params", "proposed_params")] == [
        {"distance_m": 1},
        {"distance_m": 5},
    ]
    assert float(drive["x_m"]) == run.summary.data["state"]["x"]
    assert sum(float(row["cost"]) for row in rows) == run.totals["cost"]


@pytest.mark.parametrize("name", ["steps.csv", "run.mcap"])
def test_an_export_that_runs_out_of_room_names_the_cause_leaves_nothing_and_can_be_tried_again(name):
    arguments = ("export", ROOT / "tests/data/runs/smollm2", "--out", f"out/{name}")
    with pytest.raises(InputError, match=f"Cannot write out/{name}: File too large"), room_for(500):
        run_command(*arguments)
    assert not list(Path("out").iterdir())
    run_command(*arguments)
    assert [path.name for path in Path("out").iterdir()] == [name]


def test_a_picture_that_runs_out_of_room_is_not_left_in_part():
    trace = Trace(RunFolder(new_folder(Path("run"))))
    trace.add_picture(lambda: bytes(1000))
    with room_for(500):
        trace.flush()
    trace.close()
    assert trace.failure.endswith("File too large") and not list(Path("run/captures").iterdir())


def test_the_paths_of_a_long_run_grow_in_step_with_it():
    start = read_run(ROOT / "tests/data/runs/baseline").start
    events = [start]
    for n in range(1, 301):
        events.append(Event(0, n, n, "TICK", "tree", n, "", {"state": {**start.data["state"], "x": n}}))
        events.append(Event(0, n, n, "RESULT", "tree", n, "", {}, ok=True))
    sizes = [len(each.poses) for topic, _, each in Messages(Run(Path(), events)) if topic == "/path"]
    assert sizes[:3] == [1, 2, 3] and sizes[-1] == 300 and sum(sizes) <= 6 * 300
