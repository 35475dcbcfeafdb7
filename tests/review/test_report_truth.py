"""What the report says first, in both languages, and how it bears real text."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.replay import Fork, Replay
from curiosity_bt.review.page import TEMPLATES
from curiosity_bt.review.report.texts import catalogue
from curiosity_bt.tracing.audit import CHECKS
from curiosity_bt.tracing.folder import RunFolder, new_folder
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.trees.approval import Approver
from support.in_process import run_command
from support.looping_plan import LOOP, looping_run
from support.missions import ROOT, Flight, do, faults
from support.model_server import choose, error, step, steps

STOWED = ["sim.start_mast=stowed"]
REASON = (
    "暗さの原因はカメラの向きではなく場所にあると考えられるので、前方へ移動してからもう一度撮影したい。" * 4
)[:190]
FAULTS_OF_FIT = """() => {
  const all = [...document.querySelectorAll("body *")].filter((each) => each.checkVisibility());
  const style = (each) => getComputedStyle(each);
  const hasText = (each) => [...each.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const tiny = all.filter((each) => hasText(each) && parseFloat(style(each).fontSize) < 11);
  const scrolls = all.filter((each) => /auto|scroll/.test(style(each).overflowY + style(each).overflowX));
  return [...tiny, ...scrolls].map((each) => each.outerHTML.slice(0, 80));
}"""


def tick_on(page):
    return int(page.input_value("#scrub"))


def ros_run(name, tmp_path):
    return shutil.copytree(ROOT / "tests/data/ros" / name, tmp_path / name)


def test_a_run_that_was_killed_while_it_drove_says_that_the_rover_may_be_moving(review, tmp_path):
    folder = ros_run("killed", tmp_path)
    words = (
        f"cut off at tick {read_run(folder).events[-1].tick}, at 0.20 m/s. "
        "No stop was recorded, and the rover may still be moving."
    )
    page = review(folder)
    assert words in page.inner_text("#account") and "bad" in page.get_attribute("#outcome", "class")
    assert words in run_command("review", folder)


def test_the_report_of_a_ros_run_shows_its_picture_path_and_time(review, tmp_path):
    run = read_run(ros_run("survey", tmp_path))
    page = review(run.folder)
    assert (page.inner_text("#account"), page.inner_text("#verdict")) == (
        run.summary.message,
        "no safety rule was broken",
    )
    expect(page.locator("#passing img")).to_have_js_property("naturalWidth", 320)
    assert page.locator("#repeats").count() == 0 and page.locator("#map .keep-out").count() == 1
    page.keyboard.press("End")
    assert page.inner_text("#time") == f"{run.totals['duration_s']:.1f} s"
    assert page.inner_text("#pose").startswith(f"X {run.summary.data['state']['x']:.2f} m")


def test_an_abort_and_a_stale_pose_say_what_went_wrong_and_where_the_rover_stopped(review, tmp_path):
    flight = Flight(do("drive", distance_m=5), sets=STOWED, out="aborted")
    flight.fly(interrupted=lambda: flight.rover.body.x_m > 1)
    page = review(tmp_path / "aborted")
    assert (
        page.inner_text("#account")
        == f"Aborted by the operator. The rover stopped at X {flight.rover.body.x_m:.2f} m, Y 0.00 m."
    )
    assert page.inner_text("#pose").endswith("0.00 m/s") and "standing still" in page.inner_text("#tree")
    assert page.locator(".node.stops").count() == 4 and not page.locator(".stops [href='#i-tick']").count()
    Flight(
        do("drive", distance_m=5), sets=[*STOWED, faults({"kind": "stale_pose", "at_s": 2})], out="stale"
    ).fly()
    said = review(tmp_path / "stale").inner_text("#account")
    assert re.fullmatch(
        r"Rover state is stale. The rover has stopped. It was last measured at X 0\.\d\d m, Y 0.00 m.", said
    )


def test_a_long_false_claim_comes_after_the_measurement(review, tmp_path):
    Flight(do("finish", outcome="done", answer="I reached the crater. " * 15), out="run").fly()
    page = review(tmp_path / "run", size=(390, 720))
    assert page.inner_text("#outcome") == "unchecked claim" and page.inner_text("#account").startswith(
        "Measured: X 0.00 m"
    )
    expect(page.locator("#account")).to_be_in_viewport(ratio=1)
    assert page.locator("#claim").bounding_box()["y"] > page.locator("#account").bounding_box()["y"]
    assert page.locator("#decision .good").count() == 0


def fork(run, *sets, **how):
    Replay(run, ConfigSource(assignments=sets), Fork(**how)).run(
        folder := RunFolder(new_folder(Path("fork").absolute()))
    )
    return folder.path


def test_a_fork_stands_beside_its_parent_and_each_tick_shows_what_held_then(review, refused):
    sets = ("quality.score_threshold=0.5", "light_model.x_good=4", "rules.new=Mind the rocks.")
    page = review(fork(refused, *sets, at=3, planner="baseline", choice="relocate distance_m=6"))
    assert page.inner_text("#forked") == f"fork of {refused.folder.name} at decision 3"
    for words in (
        "relocate distance_m=6",
        "quality.score_threshold: 0.8 → 0.5",
        "rules.new: – → Mind the rocks.",
    ):
        assert words in page.inner_text("#changes")
    rows = [row.split() for row in page.locator("#fork tbody tr").all_inner_texts()]
    assert {"close_mast", "relocate(distance_m=6)"} < set(rows[2]) and ["decisions", "6", "3"] in rows
    assert page.locator("#marks .fork").count() == 1 and len(page.get_attribute("#map .parent", "d")) > 100
    assert page.locator("#fork tbody a").count() == 3
    late = (page.text_content("#threshold"), page.locator("#zone").bounding_box()["x"])
    page.click("#fork tbody a >> nth=0")
    assert (late[0], page.text_content("#threshold")) == ("threshold 0.5", "threshold 0.8")
    assert page.locator("#zone").bounding_box()["x"] > late[1]
    page.keyboard.press("p")
    assert page.text_content("#sheet details pre") == refused.start.data["prompt"]


def test_a_fork_of_the_first_release_says_what_it_knows(review, tmp_path):
    said = review(shutil.copytree(ROOT / "tests/data/runs/first_fork", tmp_path / "run")).inner_text("#fork")
    assert "did not record its parent" in said and "agent.max_decisions: 20 → 3" in said


def test_a_plan_shows_its_text_with_the_running_line_and_the_round(review, tmp_path):
    first, second, _ = (e.tick for e in looping_run(tmp_path / "run").events if e.kind == "RESULT")
    page = review(tmp_path / "run", f"#tick={second - 1}", size=(390, 720))
    assert page.locator("#plan code").all_text_contents() == LOOP.split("\n")
    assert page.inner_text("#plan .RUNNING").split() == ["4", "drive(1)", "round", "2"]
    assert page.evaluate(FAULTS_OF_FIT) == []
    page.evaluate(f"location.hash = '#tick={first - 1}&lang=ja'")
    expect(page.locator("#plan .RUNNING span")).to_have_text("1 周目")
    assert "4 行目、2 周目: drive(distance_m=1)" in page.text_content("#story")


@pytest.mark.parametrize("size", [(1366, 680), (390, 720)])
def test_a_japanese_reason_is_read_whole_and_nothing_is_tiny_or_scrolls_by_itself(
    review, server, tmp_path, size
):
    Flight(
        goal="地面のテクスチャを調査して",
        server=server.play(choose("relocate", REASON, distance_m=5)),
        out="run",
    ).fly()
    page = review(tmp_path / "run", size=size)
    expect(page.locator("#hypothesis")).to_be_in_viewport(ratio=1)
    reason, controls = (page.locator(each).bounding_box() for each in ("#hypothesis", ".timeline"))
    assert controls["y"] + controls["height"] < reason["y"] or reason["y"] + reason["height"] < controls["y"]
    assert page.inner_text("#hypothesis") == REASON and page.evaluate(FAULTS_OF_FIT) == []
    if size[0] < 640:
        assert (
            min(each.bounding_box()["height"] for each in page.locator(".controls :is(button, select)").all())
            >= 44
        )


def test_it_opens_in_the_goals_language_and_switches_at_the_same_tick(review, tmp_path):
    Flight(do("drive", distance_m=1), goal="前へ進んで", out="run").fly()
    page = review(tmp_path / "run", "#decision=1")
    headings, tick = " ".join(page.locator("h2, h3, dt, #account, .legend").all_inner_texts()), tick_on(page)
    assert set(re.findall("[A-Za-z]{2,}", headings.replace("Need to close mast", ""))) <= {
        "Trace",
        "Space",
        "Home",
        "End",
        "tick",
        "decision",
    }
    assert "Need to close mast" in page.inner_text("#result") and page.inner_text("#outcome") == "断念"
    page.click("#language")
    expect(page.locator("#outcome")).to_have_text("gave up")
    expect(page.locator("#decision-title")).to_have_text("Decision 1 of 2")
    assert tick_on(page) == tick and page.get_attribute("#play", "title") == "Play or pause (Space)"
    assert set(re.findall("[ぁ-んァ-ン]+", page.inner_text(".stage"))) == {"へ", "んで"}
    page.evaluate("location.hash = '#tick=1&lang=ja'")
    expect(page.locator("#outcome")).to_have_text("断念")


def test_each_step_of_a_plan_has_its_band_and_the_list_folds_what_is_all_clear(review, server, tmp_path):
    reply = steps(step("close_mast"), step("drive", distance_m=1))
    Flight(goal="Go on", server=server.play(reply), sets=["agent.max_decisions=1"], out="run").fly()
    page = review(tmp_path / "run", "#tick=20", size=(390, 720))
    assert page.locator("#bands .ok").count() == 2 and "drive" in page.inner_text("#bands")
    assert "Must stop?" not in page.inner_text("#tree")
    page.click("#tree .folds")
    assert "Moving with the mast up?" in page.inner_text("#tree")


def test_each_text_has_both_languages_with_the_same_values_and_each_key_in_use_exists():
    texts = catalogue()
    for key, (english, japanese) in texts.items():
        assert key.startswith("claim.") or set(re.findall("{.*?}", english)) == set(
            re.findall("{.*?}", japanese)
        ), key
    source = "".join(path.read_text() for path in (TEMPLATES / "report").rglob("*.*"))
    used = {
        *re.findall(r'\b(?:t|text|t.label)\("([\w.]*\w)"[,)]', source),
        *(f"claim.{name}" for name in CHECKS),
    }
    assert len(used) > 60 and used <= set(texts)


def test_an_edited_step_shows_what_ran_beside_what_was_proposed(review, tmp_path):
    class Editor(Approver):
        def ask(self, proposal):
            pass

        def poll(self, tick):
            return Approval(verdict="edit", params={"distance_m": 2.0})

    flight = Flight(do("relocate", distance_m=5), approver=Editor(), out="run").fly()
    page = review(tmp_path / "run", "#decision=1")
    assert (page.inner_text("#choice"), page.inner_text("#cost")) == (
        "relocate(distance_m=2)",
        f"cost {flight.mission.summary.cost:g}",
    )
    assert page.inner_text("#proposed") == "Proposed: relocate(distance_m=5), cost 15"
    assert "distance_m=2" in page.inner_text("#bands") and "cost -3" in page.inner_text("#story")
    assert "too dark" in page.inner_text("#result") and "good" not in page.get_attribute("#result", "class")


def test_only_a_stop_that_had_no_effect_is_marked_as_repeated(review, refused, tmp_path):
    assert review(refused.folder).locator("#repeats, #marks .repeat").count() == 0
    Flight(scenario="fault_lost_stop", out="run").fly()
    page = review(tmp_path / "run")
    story = page.inner_text("#story")
    assert story.count("Drive 5 m: running") == 2 and re.search(r"had to be sent \d more times", story)
    page.click("#repeats")
    assert page.inner_text("#pose").endswith("0.49 m/s")


def test_the_keys_wrap_the_counts_are_links_and_the_address_keeps_the_tick(review, refused):
    page = review(refused.folder)
    refusal = next(event.tick for event in refused.events if event.data.get("refused"))
    page.keyboard.press("r")
    assert tick_on(page) == refusal
    page.keyboard.press("End")
    page.click("#totals [data-mark=refusal]")
    page.click("#verdict")
    expect(page.locator("#audit")).to_be_in_viewport()
    assert page.evaluate("location.hash") == f"#tick={refusal}"
    page.click("#totals a >> text=1.00")
    assert "1.00 passes" in page.inner_text("#capture-panel")
    page.keyboard.press("r")
    page.evaluate("() => { navigator.clipboard.writeText = async (text) => { window.copied = text; }; }")
    page.click("#on")
    page.set_viewport_size({"width": 390, "height": 720})
    before = page.locator(".timeline").bounding_box()["height"]
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.locator(".timeline").bounding_box()["height"] == before
    assert page.evaluate("window.copied").endswith(f"report.html#tick={refusal + 1}")
    assert (
        page.locator(".node.calm").count() >= 5 and page.locator(".node.calm [href='#i-cross']").count() == 0
    )


def test_after_a_model_has_failed_nothing_waits_and_the_counts_agree(review, server, tmp_path):
    Flight(server=server.play(choose("capture"), error(401)), out="run").fly()
    page = review(tmp_path / "run")
    assert "waiting" not in page.inner_text(".stage") and "HTTP 401" in page.inner_text("#account")
    assert (page.inner_text("#decision-title"), page.inner_text("#totals dd >> nth=0")) == (
        "Decision 2, never made",
        "1",
    )
    page.keyboard.press("d")
    assert page.inner_text("#decision-title") == "Decision 1 of 1"


def test_a_patch_of_light_is_drawn_where_it_lies(review, tmp_path):
    Flight(do("capture"), scenario="light_aside", out="run").fly()
    page = review(tmp_path / "run")
    patch, rover = (page.locator(each).bounding_box() for each in ("#map .patch", "#map .dot"))
    assert patch["y"] + patch["height"] < rover["y"] and "no bright zone" not in page.text_content("#map")
