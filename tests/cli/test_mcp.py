import asyncio
import base64
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import MCPError

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.cli import options
from curiosity_bt.cli.mcp.rover import Rover
from curiosity_bt.cli.session import open_session
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.live import LiveSession
from curiosity_bt.missions.replay import Replay
from curiosity_bt.missions.session import Series
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.reader import read_run
from support.command import start, wait_for
from support.mcp_client import call, client_of, until_over, while_driving
from support.missions import ROOT

SLOW = ("--speed", 0.5, "--scenario", "mast_stowed")


def assert_sound(folder, outcome):
    run = read_run(folder)
    replay = Replay(run, ConfigSource())
    replay.run()
    assert (run.outcome, run.start.data["planner"]) == (outcome, "mcp")
    assert (audit(run).breaches, replay.difference()) == ((), None)
    return run


def test_a_client_plans_behind_the_tree_its_guards_and_its_checks():
    async def plan():
        async with client_of("--out", "out") as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert {"start_mission", "status", "abort", "go_to", "finish"} < set(tools)
            assert set(tools["drive"].input_schema["properties"]) == {"distance_m", "hypothesis"}
            distance = tools["drive"].input_schema["properties"]["distance_m"]
            assert (distance["exclusiveMinimum"], distance["maximum"]) == (0, 10)
            assert None not in tools["go_to"].input_schema["properties"]["x_m"].values()
            assert "only_while" in tools["run_plan"].description
            assert tools["go_to"].input_schema["required"] == ["hypothesis"]
            harmless = {name for name, tool in tools.items() if tool.annotations.destructive_hint is False}
            assert {"status", "wait_for_step", "abort", "stop"} < harmless and "drive" not in harmless
            with pytest.raises(MCPError, match="no tool 'fly'") as unknown:
                await call(client, "fly")
            assert unknown.value.code == -32602
            assert (await call(client, "status"))["state"]["mast"] == "deployed"

            dark = await call(client, "capture", hypothesis="まず見る")
            assert (dark["ok"], dark["score"], dark["outcome"]) == (True, 0, None)
            assert base64.b64decode(dark["pictures"][0]).startswith(b"\xff\xd8")
            for tool, arguments, words in (
                ("drive", {"distance_m": 99}, "up to 10"),
                ("drive", {"distance_m": "99"}, "up to 10"),
                ("drive", {"distance_m": "NaN"}, "up to 10"),
                ("drive", {"distance_m": "true"}, "up to 10"),
                ("start_mission", {"require": "[1]"}, "require: "),
                ("start_mission", {"require": ["at x_m=1"]}, "y_m"),
                ("start_mission", {"goal": 5}, "goal: "),
            ):
                bad = await call(client, tool, **arguments)
                assert bad["is_error"] and words in bad["result"]
            claim = await call(client, "finish", outcome="done", answer=None)
            assert (claim["ok"], claim["outcome"], claim["checked_by"]) == (False, "done", None)
            assert (await call(client, "status"))["ok"] is False

            started = await call(client, "start_mission", goal="Go on", require='["at x_m=2 y_m=0"]')
            assert [check["ok"] for check in started["checks"]] == [False]
            refused = await call(client, "drive", distance_m="2")
            assert (refused["is_error"], refused["refused"], refused["result"]) == (
                False,
                True,
                "Need to close mast",
            )
            assert (await call(client, "finish", outcome="done"))["error_code"] == "not_done"
            arrived = await call(client, "go_to", x_m="2.0", y_m="-0")
            assert arrived["ok"]
            assert arrived["outcome"] == "success" and arrived["state"]["x"] == pytest.approx(2, abs=0.2)
            return arrived["folder"]

    assert_sound(asyncio.run(plan()), "success")
    free = assert_sound(min(Path("out").iterdir()), "done")
    assert [event.message for event in free.events if event.kind == "HYPOTHESIZE"][0:1] == ["まず見る"]


def test_during_a_step_only_status_and_abort_are_served_and_a_cancelled_call_stops_the_rover():
    async def plan():
        async with client_of(*SLOW) as client:
            drive = await while_driving(client)
            assert "Another step is running" in (await call(client, "capture"))["result"]
            assert "drive(distance_m=10)" in (await call(client, "status"))["doing"] and not drive.done()
            await call(client, "abort")
            aborted = await drive
            assert (aborted["ok"], aborted["outcome"]) == (False, "aborted")
            (await while_driving(client)).cancel()
            cancelled = await until_over(client)
            await call(client, "start_mission", goal="The first")
            waiting = asyncio.create_task(call(client, "start_mission", goal="It waits for the first to end"))
            await asyncio.sleep(0)
            await call(client, "abort")
            await waiting
            assert (await until_over(client))["outcome"] == "aborted"
            return aborted["folder"], cancelled["folder"]

    for folder in asyncio.run(plan()):
        assert assert_sound(folder, "aborted").totals["distance_m"] < 9


def in_process(plan, *sets, speed=None, patience_s=300):
    """Runs `plan` with a function that calls a tool."""
    source = options.source_of(None, list(sets), "mast_stowed")
    series = Series(
        source=source,
        config=source.load(seed=0),
        planner="auto",
        endpoint=Endpoint.from_environment(),
        seed=0,
    )

    async def run():
        session = open_session(series, ros=False, out=Path("out"), speed=speed)
        rover = Rover(LiveSession(session, series.config), series, patience_s=patience_s)

        async def ask(tool, **arguments):
            answer = await rover.call(tool, arguments, lambda _: asyncio.sleep(0))
            return {**answer.values, "is_error": answer.is_error}

        try:
            await plan(ask)
        finally:
            await rover.close()

    asyncio.run(asyncio.wait_for(run(), 200))


async def waited(ask, answer):
    while answer.get("running"):
        answer = await ask("wait_for_step")
    return answer


def test_a_long_step_goes_on_and_an_ending_that_nobody_saw_starts_no_mission():
    async def plan(ask):
        await waited(ask, await ask("start_mission", goal="Go on", require="at x_m=6 y_m=0"))
        running = await ask("drive", distance_m=3)
        assert (running["running"], running["ok"], running["is_error"]) == (True, None, False)
        driven = await waited(ask, running)
        assert driven["ok"] and driven["state"]["x"] == pytest.approx(3, abs=0.2)
        assert (await ask("drive", distance_m=3))["running"]
        while "Another step" in (late := await ask("drive", distance_m=1))["result"]:
            await asyncio.sleep(0.02)
        assert (late["is_error"], late["outcome"], len(list(Path("out").iterdir()))) == (True, "success", 1)
        assert assert_sound(late["folder"], "success").totals["decisions"] == 2
        assert "with no checks" in (await waited(ask, await ask("stop")))["note"]

    in_process(plan, speed=15, patience_s=0.01)


@pytest.mark.parametrize("cancelled", ["start_mission", "drive"])
def test_a_cancel_keeps_the_goal_and_its_checks(cancelled):
    async def plan(ask):
        task = asyncio.create_task(ask("start_mission", goal="Go on", require=["at x_m=20 y_m=0"]))
        if cancelled == "drive":
            await task
            task = asyncio.create_task(ask("drive", distance_m=10))
        await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])
        after = await ask("finish", outcome="done")
        assert (after["goal"], after["error_code"]) == ("Go on", "not_done") and "cancelled" in after["note"]
        assert after["state"]["x"] < 9

    in_process(plan, speed=5)


def test_a_client_runs_plans_and_skills_among_places():
    async def plan(ask):
        await ask("start_mission", goal="Go on", require=["at x_m=9 y_m=0"])
        for text, cause in (
            ("stop()\ndrvie(1)", "line 2 (drvie(1)): no step"),
            ("go_to('rige')", "north ridge"),
            (["stop()"], "one text"),
        ):
            bad = await ask("run_plan", plan=text)
            assert bad["is_error"] and cause in bad["result"]
        assert "either place" in (await ask("go_to", place="north ridge", x_m=1))["result"]
        refused = await ask("run_plan", plan="open_mast()\ndrive(1)")
        assert (refused["ok"], refused["error_code"]) == (False, "rehearsal_failed")
        assert (refused["rehearsal"]["line"], refused["state"]["mast"]) == (2, "stowed")
        caught = "hop()\nmark('ここ')\nopen_mast()\ntry:\n    drive(1)\nexcept:\n    pass"
        ran = await ask("run_plan", plan=caught)
        assert ran["ok"] and [step["ok"] for step in ran["steps"]] == [True, True, True, False]
        assert ran["rehearsal"]["state"]["x"] == pytest.approx(ran["state"]["x"], abs=0.1)
        assert list((await ask("status"))["places"]) == ["start", "ここ", "north ridge"]
        assert (await ask("go_to", place="North_Ridge"))["state"]["x"] == pytest.approx(3, abs=0.5)
        last = await ask("hop")
        assert last["state"]["x"] == pytest.approx(4, abs=0.5)
        assert assert_sound(last["folder"], "failed").totals["decisions"] == 4

    places, skills = "{north ridge: {x_m: 3, y_m: 0}}", "{hop: {description: Hops., plan: drive(1)}}"
    in_process(plan, f"places={places}", f"skills={skills}", "agent.max_decisions=4")


def test_reading_the_status_uses_up_no_decision():
    async def plan(ask):
        await ask("start_mission", goal="Go on", require=["at x_m=1 y_m=0"])
        for tool in ("status", "wait_for_step", "report_status") * 2:
            assert "X 0.00 m" in (await ask(tool))["result"]
        assert (await ask("drive", distance_m=1))["outcome"] == "success"

    in_process(plan, "agent.max_decisions=1")


@pytest.mark.parametrize("how", ["dies", "sends SIGTERM"])
def test_a_client_that_goes_away_leaves_a_still_rover_and_only_the_protocol_was_on_stdout(how):
    Path("noisy.py").write_text(f"print('noise')\n{(ROOT / 'examples/my_subtrees.py').read_text()}")
    server = start("mcp", *SLOW, "--set", "agent.modules=[noisy.py]")
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }

    def send(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

    send(id=1, method="initialize", params=hello)
    assert json.loads(server.stdout.readline())["id"] == 1
    send(method="notifications/initialized")
    send(id=2, method="tools/call", params={"name": "drive", "arguments": {"distance_m": 10}})
    wait_for(
        lambda: any(
            '"message":"move_forward"' in path.read_text() for path in Path().glob("runs/*/trace.jsonl")
        )
    )
    if how == "dies":
        server.stdout.close()
        server.stdin.close()
    else:
        server.send_signal(signal.SIGTERM)
        assert all(json.loads(line)["jsonrpc"] for line in server.stdout)
    server.wait(300)
    run = read_run(next(Path("runs").iterdir()))
    assert (run.outcome, audit(run).ok) == ("aborted", True) and run.totals["distance_m"] < 9
    assert server.stderr.read() == "noise\n"


@pytest.mark.parametrize(
    ("command", "named"), [(["--help"], "export"), (["mcp"], "mcp>="), (["export", "run"], "rosbags>=")]
)
def test_without_the_extras_the_rest_works_and_a_missing_one_is_named(command, named):
    program = "import sys; sys.modules.update(mcp=None, rosbags=None); "
    program += "from curiosity_bt.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, *command], capture_output=True, text=True, check=False
    )
    assert named in done.stdout + done.stderr
    assert (done.returncode, "pip install" in done.stderr) == ((0, False) if named == "export" else (2, True))
