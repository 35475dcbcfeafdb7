import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from curiosity_bt.tracing.reader import read_run
from support.command import cli, start, wait_for_text
from support.missions import Flight
from support.model_server import HANG, SURVEY, choose, error

TRACE = Path("run/trace.jsonl")


def test_with_no_key_the_baseline_runs_and_says_so():
    said = cli("run").stdout
    (folder,) = Path("runs").iterdir()
    (line,) = [line for line in said.splitlines() if "OPENAI_API_KEY" in line]
    assert "baseline" in line
    assert "direction → place" in said
    for name in ("captures/003.jpg", "trace.jsonl", "report.html"):
        assert str(folder / name) in said
        assert (folder / name).is_file()


def test_a_dotenv_file_picks_the_model(server):
    Path(".env").write_text(f"OPENAI_BASE_URL={server.play(*SURVEY).url}\nOPENAI_MODEL=scripted\n")
    said = json.loads(cli("run", "--json").stdout)
    assert (said["outcome"], said["planner"], said["model"]) == ("success", "llm", "scripted")
    assert server.requests[0]["model"] == "scripted"


def test_a_failing_model_is_not_replaced_by_the_baseline(server):
    said = cli("run", env={"OPENAI_BASE_URL": server.play(error(401)).url}, status=1).stdout
    assert "HTTP 401" in said
    assert "baseline" not in said


def test_ask_and_require_image_set_the_kind_of_goal():
    assert json.loads(cli("ask", "Drive away", "--json").stdout)["outcome"] == "answered"
    said = cli("run", "Get a picture", "--require-image", "--scenario", "already_bright", "--json").stdout
    assert json.loads(said)["outcome"] == "success"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["run", "--set", "agent.passes=3"], "agent.passes"),
        (["run", "--planner", "basline"], "Did you mean 'baseline'"),
        (["run", "--planner", "llm"], "OPENAI_API_KEY"),
        (["run", "--nonsense"], "nonsense"),
        (["show", "nowhere"], "nowhere"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing(args, cause):
    assert cause in cli(*args, status=2).stderr
    assert not Path("runs").exists()


def test_ctrl_c_mid_drive_stops_the_rover():
    process = start("run", "--speed", 4, "--out", "run")
    wait_for_text(TRACE, '"message":"Drive 5 m: running"')
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=300)
    run = read_run("run")
    assert (process.returncode, run.outcome, run.summary.data["state"]["speed"]) == (130, "aborted", 0)
    assert run.summary.data["state"]["x"] < 5


def test_ctrl_c_mid_request_ends_the_mission(server):
    process = start("run", "--out", "run", env={"OPENAI_BASE_URL": server.play(HANG).url})
    assert server.asked.wait(60)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=300)[1] == ""
    assert (process.returncode, read_run("run").outcome) == (130, "aborted")


def test_after_kill_9_the_run_opens_and_is_called_unfinished():
    process = start("run", "--speed", 4, "--out", "run")
    wait_for_text(TRACE, '"tool_name":"move_forward"')
    process.kill()
    process.communicate()
    assert "move_forward" in cli("show", "run").stdout
    for command, status in (("show", 0), ("review", 0), ("audit", 1)):
        assert "unfinished" in cli(command, "run", status=status).stdout


def test_a_full_disk_stops_the_rover_and_reports_the_cause(server):
    """A limit on file size stands in for the disk, and is reached mid-drive."""
    env = {"OPENAI_BASE_URL": server.play(choose("drive", distance_m=10)).url, "PYTHONDONTWRITEBYTECODE": "1"}
    process = start(
        *("run", "--json", "--out", "run", "--set", "sim.start_mast=stowed"),
        env=env,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (35_000, 35_000)),
    )
    said = json.loads(process.communicate(timeout=300)[0])
    assert (process.returncode, said["outcome"], said["state"]["speed"]) == (1, "failed", 0)
    assert 0 < said["state"]["x"] < 9
    assert "File too large" in said["error_reason"]
    assert read_run("run").outcome == "unfinished"


def test_a_closed_pipe_loses_nothing():
    process = start("run", "--out", "run")
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (0, "")
    assert read_run("run").outcome == "success"


@pytest.mark.parametrize(
    "env",
    [
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        {"COLUMNS": "12", "FORCE_COLOR": "1"},
        {"COLUMNS": "100", "FORCE_COLOR": "1", "NO_COLOR": "1", "TERM": "xterm"},
    ],
)
def test_output_survives_odd_terminals(env):
    said = cli(
        "run", "地面のテクスチャを調査して", "--scenario", "already_bright", "--out", "run", env=env
    ).stdout
    assert "success" in said
    assert read_run("run").start.data["goal"] == "地面のテクスチャを調査して"
    assert "NO_COLOR" not in env or "\x1b[32m" not in said


def test_a_models_text_stays_text_on_the_terminal(server):
    server.play(choose("finish", "[bold]a\x1b]0;title\x07b[/nope]", outcome="give_up", answer="\x9b2J"))
    env = {"OPENAI_BASE_URL": server.url}
    outputs = [cli("run", "--out", "run", env=env, status=1), cli("show", "run", "--tick", 99, status=2)]
    outputs += [cli("show", "run", *more) for more in ([], ["--format", "json"], ["--format", "dot"])]
    assert "[bold]a ]0;title b[/nope]" in outputs[0].stdout
    assert not any(set("\x1b\x07\x9b") & set(each.stdout) for each in outputs)


def test_show_audit_and_replay_read_a_run():
    Flight(out="run").fly()
    assert "Drive 5 m [RUNNING]" in cli("show", "run", "--tick", 100).stdout
    assert (
        json.loads(cli("show", "run", "--tick", 100, "--format", "json").stdout)["state"]["mast"] == "stowed"
    )
    assert json.loads(cli("audit", "run", "--json").stdout)["ok"] is True
    assert "matches" in cli("replay", "run").stdout
    assert "First difference" in cli("replay", "run", "--set", "light_model.x_good=9", status=1).stdout
    forked = cli("replay", "run", "--fork-at", 2, "--choose", "relocate distance_m=6").stdout
    assert any("look_around" in line and "relocate(distance_m=6)" in line for line in forked.splitlines())


def test_prompt_prints_exactly_what_is_sent(server):
    Flight(server=server.play(*SURVEY)).fly()
    assert json.loads(cli("prompt", "--json").stdout) == server.requests[0]
    assert "# Rules" in cli("prompt").stdout


def test_the_lists():
    assert "drive(distance_m: up to 10)" in cli("catalogue").stdout
    assert "fault_lost_stop" in cli("scenarios").stdout


def test_help_imports_neither_openai_nor_opencv():
    command = [sys.executable, "-X", "importtime", "-m", "curiosity_bt.cli", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, env=os.environ, check=True).stderr
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in names
    assert not names & {"openai", "cv2"}


@pytest.mark.parametrize(
    ("reply", "status", "line"), [(SURVEY[0], 0, "ok    model"), (error(401), 1, "Check OPENAI_API_KEY")]
)
def test_doctor_tries_the_model(server, reply, status, line):
    env = {"OPENAI_BASE_URL": server.play(reply).url, "OPENAI_API_KEY": "sk-test-secret"}
    said = cli("doctor", env=env, status=status).stdout
    assert line in said
    assert "secret" not in said


def test_doctor_goes_on_after_a_bad_config():
    said = cli("doctor", "--set", "agent.pases=1", status=1).stdout
    assert "Did you mean 'passes'" in said
    assert "baseline planner runs" in said


@pytest.mark.parametrize("command", [[], ["run"]])
def test_help_shows_no_value_beside_a_flag(command):
    said = cli(*command, "--help").stdout
    assert "--help" in said and "bool" not in said
