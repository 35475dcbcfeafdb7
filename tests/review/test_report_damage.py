"""Runs that were cut short, lost files, or hold odd values."""

import pytest
from playwright.sync_api import expect

ODD_CONFIGS = {
    "empty": {},
    "wrong types": {"light_model": [1], "quality": {"score_threshold": "high"}, "agent": 3, "scenario": None},
    "no ramp": {"light_model": {"x_min": 1, "x_good": 1}, "quality": {"score_threshold": True}},
    "not finite": {
        "light_model": {"x_min": float("nan"), "x_good": 5},
        "quality": {"score_threshold": 1e999},
    },
    "vast": {"light_model": {"x_min": -1e308, "x_good": 1e308}, "quality": {"score_threshold": 0.8}},
}


def test_a_run_cut_within_a_line_says_that_it_is_unfinished(review, doctored):
    folder = doctored()
    lines = (folder / "trace.jsonl").read_text().splitlines(keepends=True)
    (folder / "trace.jsonl").write_text("".join(lines[:90]) + lines[90][:30])
    page = review(folder)
    assert page.inner_text("#outcome") == "unfinished"
    assert "was cut off at tick" in page.inner_text("#account")
    assert page.inner_text("#verdict") == "audit fails on 1 rule"
    assert "No result was recorded" in page.inner_text("#decision")
    expect(page.locator(".node.RUNNING", has_text="Drive 5 m")).to_be_visible()


def test_a_trace_of_only_start_has_a_working_page(review, doctored):
    def keep_the_least(records):
        del records[1:]
        records[0]["data"] = {"format": 1, "goal": "Go", "planner": "baseline", "seed": 0, "config": {}}

    page = review(doctored(keep_the_least))
    for key in ("End", "]", "p", "Space"):
        page.keyboard.press(key)
    assert (page.inner_text("#planner"), page.inner_text("#tick")) == ("baseline", "0")
    assert page.inner_text("#tree") == "No tick has been recorded."
    assert page.inner_text("#pose") == "No state was recorded."


def test_missing_pictures_are_named_and_fail_the_audit(review, doctored):
    folder = doctored()
    for picture in (folder / "captures").iterdir():
        picture.unlink()
    page = review(folder)
    assert "missing" in page.inner_text("#capture")
    assert page.locator("img").count() == 0
    assert "is not in the run folder" in page.inner_text("#audit .breach")


@pytest.mark.parametrize("name", ODD_CONFIGS)
def test_an_odd_config_costs_only_the_bright_zone(review, doctored, name):
    page = review(doctored(lambda records: records[0]["data"].update(config=ODD_CONFIGS[name])))
    assert "the light was not recorded" in page.text_content("#map")
    assert page.locator("#score .dot").count() == 2
    expect(page.locator("#rover")).to_be_visible()


def test_fields_that_the_schema_leaves_open_may_hold_anything(review, doctored):
    odd = [{"score": float("nan")}, None, "x"]

    def garble(records):
        for record in records:
            if record["kind"] != "TICK":
                fields = ("model", "note", "prompt", "reply", "thought", "follow_up", "sweep")
                record.setdefault("data", {}).update(dict.fromkeys(fields, odd))

    page = review(doctored(garble))
    page.keyboard.press("p")
    assert page.inner_text("#choice") == "capture"
    assert '"score": NaN' in page.inner_text("#sheet")


def test_a_ros_run_counts_time_from_its_own_start(review, doctored):
    def move_to_ros(records):
        records[0]["data"].update(rover="ros", state={**records[0]["data"]["state"], "stale": True})
        for record in records:
            record["ts"] += 1_700_000_000

    page = review(doctored(move_to_ros), "#tick=50")
    assert page.inner_text("#time") == "5.0 s"
    assert page.locator("#facts dd").first.inner_text() == "ros"
