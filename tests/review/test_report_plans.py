"""Places, predictions, large trees and rehearsal pages, and a page that grows with its mission."""

import itertools
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from curiosity_bt.review.report import write_report
from curiosity_bt.review.report.feed import Feed
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.trees.approval import Approver
from support.in_process import run_command
from support.missions import ROOT, Flight, do, faults, written

PLACES = 'places={"ridge": {"x_m": 6, "y_m": 3}, "尾根のふもとの大きな岩": {"x_m": -3, "y_m": -1}}'
PANELS = """() => ["decision-panel", "tree", "map-panel", "score", "capture-panel", "marks", "bands"]
  .map((id) => document.getElementById(id).innerHTML)"""
ADD = """(additions) => new Promise((done) => {
  for (const addition of JSON.parse(additions)) player.add(addition);
  requestAnimationFrame(() => requestAnimationFrame(done));
})"""


@pytest.fixture(scope="module")
def routed(tmp_path_factory):
    """A plan that its rehearsal refuses, and then one whose way depends on a picture."""
    branching = 'capture()\nclose_mast()\nif score > 0.8:\n    drive(2)\nelse:\n    drive(1)\nmark("here")'
    plans = (written("close_mast()\ndrive(3)\ncapture()"), written(branching))
    return Flight(*plans, sets=[PLACES], out=tmp_path_factory.mktemp("routed")).fly().report()


def box_of(page, selector):
    box = page.locator(selector).evaluate(
        "(each) => { const { x, y, width, height } = each.getBBox(); return [x, y, width, height]; }"
    )
    return dict(zip(("x", "y", "width", "height"), box, strict=True))


def test_the_map_and_the_panel_show_places_and_predictions(visit, routed):
    page = visit(routed.folder / "report.html", "#decision=1")
    assert re.search(
        r"refused in rehearsal.*Line 3 would fail at X 3.0 m.*Mast is closed",
        page.text_content("#prediction"),
    )
    assert page.locator("#map .predicted.refused").count() == 1 and "here" not in page.text_content("#map")
    page.keyboard.press("End")
    assert page.locator(".place-label").all_text_contents() == ["ridge", "尾根のふもとの大きな岩", "here"]
    frame = page.locator("#map").bounding_box()
    for label in page.locator(".place-label, .zone-label").all():
        box = label.bounding_box()
        assert frame["x"] <= box["x"] <= frame["x"] + frame["width"] - box["width"]
    driven, dark, bright = (
        box_of(page, f"#map {each}")["width"] for each in (".travelled", ".dark", ".predicted:not(.dark)")
    )
    assert (dark, bright) == pytest.approx((driven, 2 * driven), rel=0.1)
    said = visit(routed.folder / "report.html", "#decision=2&lang=ja").inner_text("#prediction")
    assert re.search(r"すべて合格の場合: 走行 2.\d m.*\n合格する画像がない場合: 走行 1.\d m", said)


def test_a_page_that_grew_event_by_event_is_the_whole_report(visit, routed, tmp_path):
    whole = visit(routed.folder / "report.html", "#tick=9999").evaluate(PANELS)
    feed, additions = Feed(routed.folder, routed.start), []
    cursor = feed.since()[1]
    for event in routed.events[1:]:
        feed.add(event)
        addition, cursor = feed.since(cursor)
        additions.append(addition)
    assert feed.since(cursor)[0]["rows"] == {}
    begun = write_report(replace(routed, events=routed.events[:1], is_running=True), tmp_path / "live.html")
    page, half = visit(begun), len(additions) // 2
    page.evaluate(ADD, json.dumps(additions[:half]))
    assert page.inner_text("#tick") == str(routed.events[half].tick)
    assert page.inner_text("#decision-note") == "running"
    page.keyboard.press("Home")
    page.evaluate(ADD, json.dumps(additions[half:]))
    assert page.inner_text("#tick") == "0"
    page.keyboard.press("End")
    assert page.evaluate(PANELS) == whole


def test_a_picture_is_added_once_its_file_is_written():
    flight = Flight(do("capture"), out="run").fly()
    capture = next(event for event in flight.events if event.score is not None)
    feed, held = Feed(Path("run"), flight.events[0]), Path("run/captures").rename("held")
    for event in flight.events[1 : capture.seq + 1]:
        feed.add(event)
    addition, cursor = feed.since()
    assert "captures" not in addition["rows"]
    held.rename("run/captures")
    assert feed.since(cursor)[0]["rows"]["captures"][0]["picture"] == 0


def test_the_footprint_is_to_scale_and_a_click_is_in_metres_at_any_zoom(review, tmp_path):
    sets = ["robot.profile=diff_drive", "sim.start_x_m=7"]
    Flight(do("drive", distance_m=3), folder=ROOT / "examples/crater", sets=sets, out="run").fly()
    page, state = review(tmp_path / "run"), read_run("run").summary.data["state"]
    assert "at least 0.2" in page.inner_text("#guards") and "mast" not in page.inner_text("body").lower()
    assert page.locator("#map .keep-in").count() == 1 and page.locator("#rover .mast").is_hidden()
    assert page.locator(".node.gives_up").count() == 3 and "done" not in page.inner_text("#tree-panel")
    page.evaluate("byId('map').addEventListener('mapclick', (event) => (window.clicked = event.detail))")
    narrow = box_of(page, "#map .keep-out")["width"]
    page.click("#zoom-in", click_count=2)
    assert box_of(page, "#map .keep-out")["width"] == pytest.approx(4 * narrow)
    rover, crater = (page.locator(each).bounding_box() for each in ("#footprint", "#map .keep-out"))
    assert rover["x"] + rover["width"] <= crater["x"] + 2
    page.mouse.click(rover["x"] + rover["width"] / 2, rover["y"] + rover["height"] / 2)
    assert page.evaluate("window.clicked") == pytest.approx({"x": state["x"], "y": state["y"]}, abs=0.1)


def test_a_jump_is_no_path_and_marks_at_one_tick_stand_side_by_side(review, tmp_path):
    sets = ["sim.start_mast=stowed", faults({"kind": "pose_jump", "at_s": 2})]
    Flight(do("drive", distance_m=3), do("capture"), sets=sets, out="run").fly()
    page = review(tmp_path / "run")
    assert page.get_attribute("#map .travelled", "d").count("M") == 2
    boxes = [each.bounding_box() for each in page.locator("#marks :is(.error, .refusal)").all()]
    lefts = sorted(box["x"] for box in boxes)
    assert len(lefts) >= 2 and all(b - a > boxes[0]["width"] - 1 for a, b in itertools.pairwise(lefts))


def test_a_large_tree_shows_the_way_to_its_running_node_and_a_killed_plan_is_not_ok(review, tmp_path):
    flight = Flight(plan="wait(0.2)\n" * 100, sets=["agent.rehearse=false"], out="run")
    flight.step_until(lambda: len(flight.of("RESULT")) == 15).mission.trace.close()
    page = review(tmp_path / "run")
    assert page.locator(".node").count() > 200 and page.locator(".node:visible").count() < 20
    expect(page.locator(".node.active").last).to_be_in_viewport()
    expect(page.locator("#plan [aria-current]")).to_be_in_viewport()
    assert page.inner_text("#decision-note") == "cut off"
    page.click("[data-name=Plan]")
    assert page.locator(".node:visible").count() > 100


def test_an_edited_plan_shows_what_ran_and_keeps_the_proposal(review, tmp_path):
    class Editor(Approver):
        def ask(self, proposal):
            pass

        def poll(self, tick):
            return Approval(verdict="edit", params={"distance_m": 1.0})

    decision = replace(written("close_mast()\ndrive(4)"), hypothesis="First.\nSecond.")
    Flight(decision, approver=Editor(), out="run").fly()
    page = review(tmp_path / "run", "#tick=20")
    assert "drive(distance_m=1" in page.inner_text("#plan") and "drive(4)" in page.text_content("#proposed")
    assert "1.0 m in" in page.inner_text("#prediction") and page.locator("#map .predicted").count() == 1
    assert page.inner_text("#hypothesis") == "First.\nSecond."


def test_a_rehearsal_page_shows_nothing_as_measured(visit, tmp_path):
    Path("plan.py").write_text("capture()\nclose_mast()\ndrive(1)\nreport_status()")
    run_command("rehearse", "plan.py", "--out", "page.html")
    page = visit(tmp_path / "page.html")
    assert page.inner_text("#outcome") == "rehearsal" and "Nothing has moved" in page.inner_text("#twin")
    assert page.inner_text("#account").startswith(
        "The plan would run to its end. The rover would be at X 1.0"
    )
    assert page.locator("#zone, #score, #capture, #passing, #verdict, #audit, .dot, .travelled").count() == 0
    assert not re.search(r"score \d|Measured|best score|bright", page.inner_text("body"))
    Path("plan.py").write_text("close_mast()\ncapture()")
    run_command("rehearse", "plan.py", "--out", "refused.html", status=1)
    assert "The plan would fail at line 2: Mast is closed." in Path("refused.html").read_text()
