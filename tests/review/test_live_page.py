"""The live page in a real browser."""

import contextlib
from pathlib import Path

import pytest
from playwright.sync_api import expect

from curiosity_bt.tracing.reader import read_run
from support.served import PATIENCE_S, Tunnel, served, until

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def open_tab(browser):
    """The test fails if a page raises, breaks its policy, or gives its address as a Referer."""
    complaints = []

    def open_one(address, **options):
        page = cleanup.enter_context(browser.new_page(**options))
        page.set_default_timeout(1000 * PATIENCE_S)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda said: "Failed to load" in said.text or complaints.append(said.text))
        page.on(
            "request", lambda sent: address in sent.headers.get("referer", "") and complaints.append(sent)
        )
        page.goto(address)
        page.wait_for_selector("#connection.good")
        return page

    with contextlib.ExitStack() as cleanup:
        yield open_one
    assert not complaints


def sees(page, selector, text):
    expect(page.locator(selector)).to_contain_text(text, timeout=1000 * PATIENCE_S)


def test_a_plan_is_written_rehearsed_and_run_and_outlasts_a_reload(open_tab):
    with served() as server:
        page = open_tab(server.address)
        page.click("#map")
        page.fill("[name=place]", MARKUP)
        page.keyboard.press("Enter")
        sees(page, "#map", MARKUP)
        page.click("label:has(#by-plan)")
        page.fill("#plan-text", "close_mast()\ndrivee(1)")
        sees(page, "#gutter .wrong", "2")
        page.fill("#plan-text", "close_mast()\ndrive(1)\nopen_mast()\ncapture()")
        page.fill("#checks-text", "at x_m=1 y_m=0")
        page.click("#rehearse")
        sees(page, "#account", "would run to its end")
        page.reload()
        page.click("#start")
        sees(page, "#outcome", "success")
        sees(page, "#checks .good", "at x_m=1 y_m=0")
        page.wait_for_selector("#capture img")
        with page.context.expect_page() as opened:
            page.click("#past a")
        sees(opened.value, "#map", MARKUP)
        assert opened.value.evaluate("document.referrer") == ""


def test_two_tabs_a_lost_connection_a_stale_approval_and_the_stop_key(open_tab):
    with served(approve=True, speed=4) as server, Tunnel(server.address) as tunnel:
        desk = open_tab(server.address)
        phone = open_tab(tunnel.address, locale="ja", viewport={"width": 390, "height": 700})
        desk.fill("#goal-text", "Survey the ground texture")
        desk.click("#start")
        phone.wait_for_selector("#accept:enabled")
        assert phone.locator("#map .predicted").count()
        stale = server.news()["status"]["proposal"]["key"]

        tunnel.is_cut = True
        sees(phone, "#offline", "接続が切れています")
        phone.click("#stop")
        sees(phone, "#trouble", "停止を確認していません")
        desk.click("#stop")
        desk.click("#start")
        desk.fill("#hint", MARKUP)
        desk.keyboard.press("Enter")
        desk.wait_for_selector("#accept:enabled")
        assert "no longer waits" in server.send("answer", proposal=stale, verdict="accept")["error"]

        tunnel.is_cut = False
        sees(phone, "#latest", MARKUP)
        sees(phone, "#past", "中止")
        phone.click("#pause")
        sees(desk, "#outcome", "paused")
        desk.click("#resume")
        phone.click("#reject")
        phone.mouse.wheel(0, 2000)
        expect(phone.locator("#stop")).to_be_in_viewport(ratio=1)
        assert phone.evaluate("document.documentElement.scrollWidth") == 390
        phone.keyboard.type("far")
        phone.keyboard.press("Escape")
        sees(desk, "#outcome", "aborted")
        until(lambda: not server.desk.is_busy)
    assert [read_run(each).totals["distance_m"] for each in Path("runs").iterdir()] == [0, 0]
