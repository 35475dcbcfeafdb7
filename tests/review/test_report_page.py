"""The report as a reader meets it, in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from curiosity_bt.tracing.snapshot import Snapshot
from support.missions import Flight, do, faults, plan
from support.model_server import choose

HOSTILE = '</script><!--<script><img src=x onerror="document.title=1"> & {{ 7 * 7 }}'

EVERY_TREE = """(last) => Array.from({ length: last + 1 }, (_, tick) => {
  const scrub = document.getElementById("scrub");
  scrub.value = tick;
  scrub.dispatchEvent(new Event("input"));
  const nodes = [...document.querySelectorAll(".node")];
  const message = (node) => node.querySelector("small")?.textContent ?? "";
  const look = (node) => [node.dataset.name, node.classList[1], message(node)];
  return [nodes.map(look), document.getElementById("pose").textContent];
})"""


def ticks_of(run, kind):
    return [event.tick for event in run.events if event.kind == kind]


def refusal_of(run):
    return next(event for event in run.events if event.data.get("refused"))


def tick_on(page):
    return int(page.input_value("#scrub"))


def test_the_top_shows_goal_outcome_planner_picture_totals_and_audit(review, refused):
    page = review(refused.folder)
    assert page.inner_text("#goal") == "Survey the ground texture"
    assert page.inner_text("#outcome") == "success"
    assert page.inner_text("#planner") == "llm (scripted-replies)"
    assert page.inner_text("#verdict") == "no safety rule was broken"
    totals = dict(
        zip(*(page.locator(f"#totals {tag}").all_inner_texts() for tag in ("dt", "dd")), strict=True)
    )
    assert (totals["decisions"], totals["refusal"], totals["tokens"]) == ("6", "1", "840")
    expect(page.locator("#passing img")).to_have_js_property("naturalWidth", 800)
    page.click("#passing")
    expect(page.locator("#sheet img")).to_be_visible()


def test_scrubbing_to_a_refusal_finds_the_failed_precondition_and_the_reason(review, refused):
    page = review(refused.folder)
    track, mark = page.locator("#scrub").bounding_box(), page.locator("#marks .refusal").bounding_box()
    y = track["y"] + track["height"] * 0.7
    page.mouse.move(track["x"] + track["width"] / 2, y)
    page.mouse.down()
    page.mouse.move(mark["x"] + mark["width"] / 2, y, steps=4)
    page.mouse.up()

    assert tick_on(page) == refusal_of(refused).tick
    leaf = page.locator(".node.FAILURE", has_text="Drive 5 m")
    assert "Precondition failed: Need to close mast" in leaf.inner_text()
    assert leaf.locator("use").get_attribute("href") == "#i-cross"
    assert "Precondition failed: Need to close mast" in page.inner_text("#tip")
    assert re.search("refused.*Need to close mast", page.text_content("#result"))
    assert page.inner_text("#hypothesis") == "The darkness comes from the place."
    for words in ("So far so dark.", "cause: none → place", "drive(distance_m=5)", "Planned cost: 10"):
        assert words in page.text_content("#decision")


def test_every_tick_shows_the_tree_and_the_place_of_its_snapshot(review, refused):
    last = refused.events[-1].tick
    shown = review(refused.folder).evaluate(EVERY_TREE, last)
    assert len(shown) == last + 1 > 100
    for tick, (nodes, pose) in enumerate(shown):
        snapshot = Snapshot.at(refused.events, tick)
        assert nodes == [[node.name, node.status, node.feedback] for node in snapshot.nodes]
        assert float(pose.split()[1]) == pytest.approx(snapshot.state["x"], abs=0.0051)


def test_keys_step_and_jump_between_marks(review, refused):
    page, decisions = review(refused.folder), ticks_of(refused, "DECIDE")
    last = refused.events[-1].tick
    for key, tick in [
        ("Home", 0),
        ("ArrowLeft", 0),
        ("Shift+ArrowRight", 10),
        ("ArrowLeft", 9),
        ("Home", 0),
        ("e", ticks_of(refused, "ERROR")[0]),
        ("]", decisions[0]),
        ("r", refusal_of(refused).tick),
        ("d", decisions[2]),
        ("Shift+D", decisions[1]),
        ("End", last),
        ("ArrowRight", last),
    ]:
        page.keyboard.press(key)
        assert tick_on(page) == tick, key


def test_a_link_names_a_tick_or_a_decision_and_the_address_follows(review, refused):
    page = review(refused.folder, "#tick=42")
    assert page.inner_text("#tick") == "42"
    page.click("#on")
    expect(page).to_have_url(re.compile("#tick=43$"))
    page.evaluate("location.hash = 'decision=3'")
    expect(page.locator("#choice")).to_have_text("close_mast")
    page.evaluate("location.hash = 'tick=99999999999'")
    expect(page.locator("#tick")).to_have_text(str(refused.events[-1].tick))
    page.locator("#story a", has_text="Need to close mast").click()
    expect(page.locator("#tick")).to_have_text(str(refusal_of(refused).tick))
    assert tick_on(review(refused.folder, "#tick=soon")) == ticks_of(refused, "RESULT")[-1]


def test_it_plays_at_rover_time_pauses_and_stops_at_the_end(review, refused):
    page = review(refused.folder, alone=True)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.keyboard.press("Home")
    page.keyboard.press("Space")
    page.clock.run_for(2070)
    assert tick_on(page) == 20 and int(page.evaluate("location.hash").partition("=")[2]) >= 15
    page.keyboard.press("Space")
    page.clock.run_for(1000)
    assert tick_on(page) == 20
    assert page.evaluate("location.hash") == "#tick=20"
    page.select_option("#speed", "64")
    page.press("#speed", "Space")
    page.clock.run_for(1000)
    assert tick_on(page) == refused.events[-1].tick
    assert page.get_attribute("#play use", "href") == "#i-play"


def test_the_prompt_and_the_raw_replies_come_on_demand(review, refused):
    page = review(refused.folder, "#decision=1")
    decided = next(event for event in refused.events if event.kind == "DECIDE")
    expect(page.locator("#sheet")).to_be_hidden()
    page.click("#exchange")
    texts = page.locator("#sheet pre").all_text_contents()
    rejected = next(event for event in refused.events if event.kind == "ERROR")
    first, second = rejected.data["prompt"], decided.data["prompt"]
    assert texts == [refused.start.data["prompt"], first, "not JSON", second, decided.data["reply"]]
    assert second.startswith(
        f"{first}\nThe last reply was rejected"
    ) and "2 requests, 240 tokens" in page.inner_text("#usage")
    box = page.locator("#sheet").bounding_box()
    page.mouse.click(box["x"] + 3, box["y"] + 3)
    expect(page.locator("#sheet")).to_be_visible()
    page.mouse.click(box["x"] - 9, box["y"] + 3)
    expect(page.locator("#sheet")).to_be_hidden()


def test_capture_map_and_score_follow_the_tick(review, refused):
    page = review(refused.folder, "#tick=0")
    assert "No picture" in page.inner_text("#capture")
    page.keyboard.press("c")
    dark = page.get_attribute("#capture img", "src")
    assert page.inner_text("#capture-note") == "0.00 too dark"
    assert page.inner_text("#mast") == "mast deployed"
    edge = page.locator("#zone").bounding_box()["x"]
    assert page.locator("#rover > circle >> nth=-1").bounding_box()["x"] < edge
    assert page.locator("#score .dot.ahead").count() == 1

    page.locator("#scrub").fill("80")
    assert page.inner_text("#mast") == "mast stowed"
    expect(page.locator("#rover .mast")).to_be_hidden()

    page.keyboard.press("c")
    assert page.get_attribute("#capture img", "src") == page.get_attribute("#passing img", "src") != dark
    assert page.locator("#rover > circle >> nth=-1").bounding_box()["x"] > edge
    assert page.text_content("#threshold") == "threshold 0.8"
    low, high = (dot.bounding_box()["y"] for dot in page.locator("#score .dot").all())
    assert high < page.locator("#score .threshold").bounding_box()["y"] < low


def test_a_band_names_the_decision_that_runs_there(review, tmp_path):
    quick = [do("report_status")] * 12
    Flight(do("close_mast"), *quick, *[do("turn", direction="left", angle_deg=180)] * 6, out=tmp_path).fly()
    page = review(tmp_path, size=(700, 900))
    labels = [text for text in page.locator("#bands b").all_inner_texts() if text]
    assert labels == ["14", "15", "16", "17", "18", "19"]


def test_goal_and_model_text_stay_text(review, server, tmp_path):
    server.play(HOSTILE, choose("finish", HOSTILE, HOSTILE, outcome="done", answer=HOSTILE))
    Flight(goal=HOSTILE, server=server, sets=["llm.model=<b>scripted</b>"], out=tmp_path).fly()
    page = review(tmp_path)
    page.keyboard.press("p")
    assert page.inner_text("#goal") == page.inner_text("#hypothesis") == HOSTILE
    assert page.inner_text("#planner") == "llm (<b>scripted</b>)"
    for part in ("#claim", "#story", "#tree", "#sheet"):
        assert HOSTILE in page.text_content(part)
    assert "Measured: X 0.00 m" in page.inner_text("#account")
    assert page.title().startswith("</script>")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_a_wordy_model_leaves_its_choice_and_the_verdict_in_sight(review, server, tmp_path):
    words = "The ground is dark, and I wonder why. " * 50
    server.play(choose("drive", words, words, distance_m=5))
    Flight(server=server, sets=["agent.max_decisions=1"], out=tmp_path).fly()
    page = review(tmp_path)
    assert page.inner_text("#decision-note") == "refused"
    for part in ("#choice", "#decision-note"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)


def test_the_policy_blocks_a_script_that_is_not_the_reports_own(browser, review, refused):
    url = review(refused.folder).url
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto(url)
        assert page.evaluate(
            """() => new Promise((done) => {
              addEventListener("securitypolicyviolation", (event) => done(event.violatedDirective));
              document.body.append(Object.assign(document.createElement("script"), { text: "1" }));
            })"""
        ).startswith("script-src")


@pytest.fixture(scope="module")
def japanese(tmp_path_factory):
    run = Flight(goal="地面のテクスチャを調査して", out=tmp_path_factory.mktemp("japanese")).fly().report()
    return run.folder / "report.html"


@pytest.mark.parametrize("size", [(1440, 900), (1366, 768), (900, 700), (360, 740)])
def test_a_japanese_run_fits_the_window(visit, japanese, size):
    page = visit(japanese, size=size)
    assert page.get_attribute("#goal", "lang") == "ja"
    assert "合格画像" in page.inner_text("#account")
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
    boxes = [node.bounding_box() for node in page.locator(".node:visible").all()]
    assert len(boxes) > 10
    assert not [(a, b) for index, a in enumerate(boxes) for b in boxes[:index] if overlap(a, b)]
    assert all(box["x"] + box["width"] <= size[0] for box in boxes)
    root = page.locator("[data-name=Supervisor] span")
    assert root.evaluate("(name) => name.scrollWidth <= name.clientWidth && name.clientHeight < 24")
    if size[0] >= 1440:
        expect(page.locator("#tree")).to_be_in_viewport(ratio=0.95)


def overlap(a, b):
    return all(
        a[at] < b[at] + b[span] and b[at] < a[at] + a[span] for at, span in (("x", "width"), ("y", "height"))
    )


def test_the_theme_follows_the_system_until_the_reader_chooses(review, refused):
    page = review(refused.folder, color_scheme="dark")
    red = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(red) < 50
    page.keyboard.press("t")
    assert page.evaluate(red) > 200
    page.reload()
    assert page.evaluate(red) > 200


def test_a_fault_shows_as_an_error_with_stale_state(review, tmp_path):
    sets = [faults({"kind": "stale_pose", "at_s": 4})]
    Flight(do("close_mast"), do("drive", distance_m=8), sets=sets, out=tmp_path).fly()
    page = review(tmp_path, "#tick=99999")
    assert page.inner_text("#outcome") == "failed"
    assert page.inner_text("#pose") == "The state is stale."
    assert "Rover state is stale" in page.inner_text("#decision")
    assert page.locator("#marks .error").count() >= 1


def test_without_scripts_the_story_and_the_audit_remain(review, refused):
    page = review(refused.folder, java_script_enabled=False)
    assert "Need to close mast" in page.inner_text("#story")
    assert re.search(r"Drive 5 m: running, \d+ ticks", page.inner_text("#story"))
    assert "1 unsafe proposal refused, 0 unsafe executions" in page.inner_text("#audit")


def test_a_checked_ending_shows_each_measured_value_and_each_step_and_a_claim_is_amber(review, tmp_path):
    Flight(plan(do("close_mast"), do("drive", distance_m=1), require=["at x_m=1 y_m=0"]), out="checked").fly()
    page = review(tmp_path / "checked", "#decision=1")
    assert "good" in page.get_attribute("#outcome", "class") and "the planner" in page.inner_text(
        "#checked-by"
    )
    assert "at x_m=1 y_m=0" in page.inner_text("#checks") and "m away" in page.inner_text("#checks .good")
    assert page.locator("#decision .callout:not(#prediction)").count() == 2
    Flight(do("stop"), out="claimed").fly()
    page = review(tmp_path / "claimed")
    assert "warn" in page.get_attribute("#outcome", "class") and page.locator("#checks").count() == 0
