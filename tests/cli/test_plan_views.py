import io
import json
from pathlib import Path

import pytest
import typer

from curiosity_bt import api
from curiosity_bt.cli.commands.rehearse import rehearse
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.cli.views import LiveStory


def rehearsed(text, **options):
    Path("my.plan").write_text(text)
    with pytest.raises(typer.Exit) as ended:
        rehearse(Path("my.plan"), **options)
    return ended.value.exit_code


@pytest.mark.parametrize(
    ("plan", "require", "code"),
    [
        ("close_mast()\ndrive(2)", ["at x_m=2 y_m=0"], None),
        ("close_mast()\ndrive(2)", ["at x_m=5 y_m=0"], "not_done"),
        ("drive(2)", None, "need_to_close_mast"),
    ],
)
def test_rehearse_runs_nothing_and_exits_1_on_a_refusal(plan, require, code, capsys):
    assert rehearsed(plan, require=require, as_json=True) == bool(code)
    said = json.loads(capsys.readouterr().out)
    assert (said["refused"], said.get("error_code")) == (bool(code), code)
    assert not Path("runs").exists()


def test_a_rehearsals_page_replaces_only_its_like():
    page = Path("page.html")
    assert (rehearsed("drive(1)", out=page), rehearsed("close_mast()\ndrive(1.25)", out=page)) == (1, 0)
    assert "drive(1.25)" in page.read_text() and "Rehearsal" in page.read_text()
    with pytest.raises(api.InputError, match="not overwritten"):
        rehearsed("stop()", out=Path("my.plan"))
    assert Path("my.plan").read_text() == "stop()"


def test_the_live_view_of_a_large_plan_shows_what_runs_in_a_small_window():
    waits = "    wait(0.1)\n" * 50
    run = api.run_mission(plan=f"for _ in range(1):\n{waits}    wait(0.7)\n{waits}")
    terminal = Terminal()
    terminal.file, terminal.size = io.StringIO(), (80, 24)
    story = LiveStory(terminal)
    for event in run.events[1:]:
        story(event)
        if event.kind == "TICK" and event.message.startswith("Wait 0.7"):
            break
    terminal.print(story._frame())
    screen = terminal.file.getvalue()
    assert len(story.snapshot.nodes) > 200 and len(screen.splitlines()) < 24
    for part in ("line 52, round 1", "▶  52      wait(0.7)", "▶ Supervisor", "▶ Wait 0.7 s"):
        assert part in screen
