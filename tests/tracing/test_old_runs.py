"""Runs that the releases ec632e0 and f3ed40b stored."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from mcap.reader import make_reader

from curiosity_bt.common.errors import InputError
from curiosity_bt.tracing.decisions import decisions_of
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.tracing.steps import steps_of
from support.in_process import run_command
from support.missions import ROOT

RUNS = ROOT / "tests/data/runs"


def stored(folder):
    return [json.loads(line) for line in (folder / "trace.jsonl").read_text().splitlines()]


def read(lines):
    Path("trace.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return read_run(".")


@pytest.mark.parametrize("kept", [*sorted(RUNS.iterdir()), RUNS.parent / "ros/survey"], ids=lambda p: p.name)
def test_it_opens_whole_with_the_totals_that_its_release_gave(kept):
    lines, run = stored(kept), read_run(shutil.copytree(kept, "run"))
    totals = lines[-1]["data"]["totals"]
    assert {name: run.totals[name] for name in totals} == totals
    assert [event.seq for event in run.events] == list(range(len(lines)))

    results = [line["message"] for line in lines if line["kind"] == "RESULT"]
    story = run_command("show", "run")
    run_command("review", "run")
    page = Path("run/report.html").read_text()
    assert all(each in story and each in page for each in results if each != "done")
    is_unsafe = kept.name == "overtaken_open"
    found = json.loads(run_command("audit", "run", "--json", status=int(is_unsafe)))
    assert found["unsafe_proposals"] == totals["unsafe_proposals"]

    run_command("export", "run", "--format", "csv")
    rows = list(csv.DictReader(Path("run/steps.csv").read_text("utf-8-sig").splitlines(keepends=True)))
    assert [row["result"] for row in rows] == results
    assert sum(float(row["cost"]) for row in rows) == pytest.approx(totals["cost"])
    run_command("export", "run")
    with open("run/run.mcap", "rb") as file:
        assert len(list(make_reader(file).iter_messages(["/trace/events"]))) == len(run.events)
    assert stored(Path("run")) == lines


def test_a_list_of_steps_becomes_a_plan_and_its_edit_a_text():
    events = read_run(RUNS / "plan").events
    first = decisions_of(events)[0]
    text = "close_mast()\ndrive(distance_m=2.0)\nturn(direction='left', angle_deg=5.0)"
    assert (first.choice.data["plan"], first.plan) == (text, text.replace("2.0", "0.5"))
    assert first.title == "close_mast, then drive(distance_m=0.5), then turn(direction=left, angle_deg=5)"
    proposal = next(event.data["proposal"] for event in events if "proposal" in event.data)
    assert (proposal["plan"], proposal["cost"]) == (text, 14.32)
    assert [(step.first.tool_name, step.result.data["line"], step.cost) for step in first.steps] == [
        ("close_mast", 1, 2),
        ("drive", 2, 5.5),
        ("turn", 3, 5.32),
    ]
    drive = steps_of(events)[1]
    assert (drive.proposed_params, drive.params) == ({"distance_m": 2}, {"distance_m": 0.5})


@pytest.mark.parametrize("name", ["plan", "baseline"])
def test_wherever_it_was_cut_off_it_keeps_its_cost(name):
    lines = [line for line in stored(RUNS / name)[:-1] if line["kind"] not in ("TICK", "ACT")]
    for count in range(1, len(lines)):
        cost = sum(line.get("cost", 0) for line in lines[:count])
        assert read(lines[:count]).totals["cost"] == pytest.approx(cost)


def test_the_first_release_gains_codes_watches_and_a_prompt_for_each_request():
    events = read_run(RUNS / "smollm2").events
    codes = [each["code"] for event in events for each in event.data.get("refusals", ())]
    assert codes == ["need_to_close_mast", *["mast_is_closed"] * 3]
    shape = next(event.data["shape"] for event in events if "shape" in event.data)
    assert [node["watch"] for node in shape[:3]] == [False, True, True]
    (rejected, first), (_, second) = decisions_of(events)[0].usages
    assert first.prompt and second.prompt.startswith(f"{first.prompt}\n{rejected.message}")


def test_without_clause_is_read_as_without_guard():
    start = stored(RUNS / "guards")[0]
    start["data"]["without_clause"] = "stale"
    assert read([start]).start.data["without_guard"] == "stale"


def test_an_old_field_that_is_damaged_is_named_by_its_line():
    lines = stored(RUNS / "plan")
    lines[3]["data"]["then"] = [7]
    with pytest.raises(InputError, match="line 4: is corrupt"):
        read(lines)
