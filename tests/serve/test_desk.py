"""What the live page's commands do, with no browser."""

import contextlib
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from curiosity_bt.tracing.reader import read_run
from support.served import Client, served, until

DRIVE = "close_mast()\ndrive(2)"


def runs():
    return [read_run(each) for each in sorted(Path("runs").iterdir())]


def is_driving(news):
    return any(speed > 0.1 for speed in news["addition"]["rows"].get("@speed", [])[1::2])


def proposal_of(page, other_than=None):
    def is_new(news):
        return (news["status"]["proposal"] or {"key": other_than})["key"] != other_than

    return page.news(is_new)["status"]["proposal"]["key"]


def test_the_map_is_there_before_any_mission_and_a_named_place_lasts():
    with served() as page:
        addition = page.news()["addition"]
        assert [each["name"] for each in addition["facts"]["zones"]] == ["crater"]
        assert {each["name"] for each in addition["rows"]["places"]} == {"lander", "ridge", "outcrop"}
        assert addition["rows"]["@x"] == [0, 0]
        assert "fixed place" in page.send("mark", text="尾根", x_m=1, y_m=0)["error"]
        assert page.send("mark", text="岩", x_m=2, y_m=0) == {"said": "said.marked"}
        for plan in ("report_status()", 'go_to("岩")'):
            page.send("start", plan=plan)
            news = page.idle()
    assert news["addition"]["rows"]["@x"][-1] == pytest.approx(2, abs=0.2)
    assert len(news["past"]) == 2


def test_a_mistake_has_its_line_and_a_rehearsal_moves_nothing():
    with served() as page:
        for command in ("check", "rehearse", "start"):
            assert page.send(command, plan="close_mast()\ndrivee(1)")["line"] == 2
        assert "Write a goal" in page.send("start", goal=" ")["error"]
        assert page.send("start", goal="止まれ") == {"said": "said.stop"}
        page.send("rehearse", plan="open_mast()\ndrive(1)")
        heading = page.news()["heading"]
    assert heading["isRefused"] and heading["ending"]["account"][0]["values"]["line"] == 2
    assert not Path("runs").exists()


def test_an_answer_counts_only_for_the_proposal_that_it_names():
    with served(approve=True) as page:
        page.send("start", plan=DRIVE)
        first = proposal_of(page)
        assert "running already" in page.send("start", plan=DRIVE)["error"]
        assert "error" not in page.send("answer", proposal=first, verdict="reject", text="Too far")
        page.idle()
        page.send("start", plan=DRIVE)
        second = proposal_of(page, other_than=first)
        assert "no longer waits" in page.send("answer", proposal=first, verdict="accept")["error"]
        for mistake in ({}, {"verdict": "edit"}, {"verdict": "edit", "text": "distance_m=far"}):
            assert page.send("answer", proposal=second, **mistake)["error"]
        page.send("answer", proposal=second, verdict="edit", text="distance_m=1")
        page.idle()
    assert [round(each.totals["distance_m"]) for each in runs()] == [0, 1]


def test_a_hint_is_passed_on_unless_it_says_stop():
    with served(approve=True) as page:
        page.send("start", goal="Survey the ground texture")
        proposal_of(page)
        assert page.send("hint", text="Stop at the rock") == {"said": "said.no_stop"}
        page.news(lambda news: "Stop at the rock" in str(news["addition"]))
        assert page.send("hint", text="ストップ！") == {"said": "said.stop"}
        page.idle()
    assert runs()[0].outcome == "aborted"


def test_a_signal_stops_the_rover_and_closes_the_run():
    command = [sys.executable, "-m", "curiosity_bt.cli", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            page = Client(server.stdout.readline().strip())
            page.send("start", plan="close_mast()\nfor _ in range(20):\n    drive(1)")
            with contextlib.closing(page.http), page.http.stream("GET", "news"):  # A tab that reads nothing.
                page.news(is_driving)
                server.send_signal(signal.SIGHUP)
                until(lambda: server.poll() is not None)
        finally:
            server.kill()
        assert server.returncode == 130 and "Traceback" not in server.stderr.read()
    assert runs()[0].outcome == "aborted" and runs()[0].summary.data["standstill"]
