import os
import pty
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from prompt_toolkit.document import Document

from curiosity_bt.cli.console import COMMANDS
from curiosity_bt.cli.line_editor import ConsoleCompleter, HiddenEditor
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.operator.manual import parse_ruling
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.trees.approval import Proposal
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.world.places import Place, Places
from support.command import COMMAND, cli, start, wait_for
from support.missions import config
from support.model_server import GIVE_UP, choose
from support.terminal import OnATerminal

CATALOGUE = Catalogue(config())
PLACES = Places({"north ridge": Place(4, 0, aliases=("尾根",))})


def runs():
    folders = sorted(Path("runs").iterdir(), key=lambda path: (path / "trace.jsonl").stat().st_mtime_ns)
    return [read_run(folder) for folder in folders]


def has_recorded(text):
    return any(text in path.read_text(errors="replace") for path in Path().glob("runs/*/trace.jsonl"))


def test_the_rover_and_its_memory_carry_over_and_each_run_replays():
    lines = ":demo\n：ｒｕｎ　drive distance_m=1\n現在のローバーの状態を教えて\n:tree\n:help\n:quit\n:cap\n"
    said = cli("console", stdin=lines).stdout
    survey, refused, question = runs()
    status = question.summary.data["status"]
    assert (status["last_score"], status["last_error"]) == (1, "Need to close mast")
    assert status["x"] == survey.summary.data["state"]["x"] > 5
    assert not [event for event in refused.events if event.tool_name == "move_forward"]
    assert "Supervisor" in said
    assert "matches" in cli("replay", question.folder).stdout


def test_a_bad_line_is_named_and_the_console_goes_on():
    lines = f":statsu\n:run drive distance_m=99\n:run drv\n{'x' * 99_999}\n:status"
    said = cli("console", stdin=lines, status=2).stdout
    for part in (
        "Did you mean ':status'",
        "up to 10",
        "Did you mean 'drive'",
        "The limit is",
        "mast deployed",
    ):
        assert part in said
    assert len(runs()) == 1


def test_plans_skills_and_places_from_the_console():
    Path("my hop.plan").write_text('close_mast()\nfor _ in range(2):\n    drive(1)  # 前へ\nfinish("done")\n')
    lines = [
        ":save hop",
        ":plan my hop.plan",
        "distance_m=0.5",
        ":mark 赤い 岩",
        *[":status"] * 3,
        ":save hop",
    ]
    lines += [":run hop", "y", ":run go_to place=赤い石", ":places", ":run mark name=赤い 岩"]
    said = cli("console", "--approve", stdin="\n".join(lines), status=2).stdout
    for part in ("No plan has run yet", "add --config saved_skills", "nearest names are: 赤い 岩", "marked"):
        assert part in said
    assert said.count("# 前へ") == 1
    assert [run.outcome for run in runs()] == ["done"] * 7
    assert runs()[-1].summary.data["state"]["x"] == pytest.approx(2, abs=0.3)
    assert runs()[-1].start.data["carryover"]["marks"]["赤い 岩"][0] == pytest.approx(1, abs=0.2)
    assert "drive(distance_m=0.5)" in Path("saved_skills/skills.yaml").read_text()


def test_edited_rules_apply_from_the_next_goal(server):
    Path("mine").mkdir()

    def edit_the_rules(_):
        Path("mine/rules.yaml").write_text("rules: {new: Mind the rocks.}")
        return choose("finish", outcome="done", answer="")

    cli(
        "console",
        "--config",
        "mine",
        stdin="First\nSecond\n",
        env={"OPENAI_BASE_URL": server.play(edit_the_rules).url},
    )
    assert [b"Mind the rocks." in body for body in server.bodies] == [False, True]
    assert b"First -> done" in server.bodies[1]
    assert len({run.start.data["rules_hash"] for run in runs()}) == 2


def test_ctrl_c_stops_the_mission_and_keeps_the_console():
    process = start("console", "--realtime", "--scenario", "mast_stowed")
    print(":run drive distance_m=10", file=process.stdin, flush=True)
    wait_for(lambda: has_recorded('"tool_name":"move_forward"'))
    process.send_signal(signal.SIGINT)
    process.communicate(":status\n", timeout=300)
    assert ([run.outcome for run in runs()], process.returncode) == (["aborted", "done"], 0)


def test_on_a_terminal_stop_can_be_typed_during_a_mission_and_history_is_kept():
    ours, theirs = pty.openpty()
    env = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    command = [*COMMAND, "console", "--realtime", "--scenario", "mast_stowed"]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)

    def read_until(text):
        seen = b""
        while text not in seen:
            seen += os.read(ours, 4096)

    try:
        read_until(b"rover>")
        os.write(ours, b":run drive distance_m=10\r")
        read_until(b"move_forward")
        os.write(ours, b":stop\r")
        read_until(b"rover>")
        os.write(ours, b":quit\r")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert runs()[0].outcome == "aborted"
    assert ":run drive" in Path("state/curiosity_bt/history").read_text()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (":st", [":status", ":stop"]),
        ("sur", ["Survey the ground texture"]),
        (":run re", ["report_status", "relocate"]),
        (":run turn angle_deg=5 ", ["direction=left", "direction=right"]),
        (":run go_to p", ["place="]),
        (":run go_to place=north r", ["'north ridge'"]),
        (":require at place=尾", ["尾根"]),
        ("Go to no", ["north ridge"]),
        (":plan ro", ["und.plan"]),
    ],
)
def test_completion(typed, offered):
    Path("round.plan").touch()
    completer = ConsoleCompleter(COMMANDS, config().goals, lambda: (CATALOGUE, PLACES))
    assert [each.text for each in completer.get_completions(Document(typed), None)] == offered


@pytest.mark.parametrize(
    "keys",
    ["stopx\x7f", "sop\x1b[D\x1b[Dt", "go\x15stop", "go\x17stop", "\x1bstop", "\x18\x12\t\x1b[A\x04stop"],
    ids=ascii,
)
def test_no_key_gets_in_the_way_of_a_stop_under_the_live_view(keys):
    lines = []
    editor = HiddenEditor(lines.append)
    editor.feed(f"{keys}\r".encode())
    for byte in "止まれ\n".encode("cp932"):
        editor.feed(bytes([byte]))
    assert lines == [b"stop", "止まれ".encode("cp932")]


def test_the_operator_rejects_edits_and_accepts_and_it_all_replays(server):
    server.play(choose("capture"), choose("relocate", distance_m=9), choose("relocate", distance_m=3))
    answers = "\nn 岩がある\ndistance_m=99\ndistance_m=2\ny\n"
    cli("run", "--approve", "--out", "run", stdin=answers, env={"OPENAI_BASE_URL": server.url})
    run = read_run("run")
    rulings = [(e.decision, e.data["approval"]["verdict"]) for e in run.events if "approval" in e.data]
    assert rulings == [(2, "reject"), (3, "edit"), (4, "accept")]
    assert min(event.decision or 9 for event in run.events if event.kind == "ACT") == 3
    assert run.summary.data["state"]["x"] == pytest.approx(5.1, abs=0.15)
    assert run.totals["cost"] == 1 + 12 + 13  # What is rejected costs nothing.
    told = server.requests[3]["messages"][1]["content"]
    assert "Rejected by the operator: 岩がある" in told
    assert "to relocate(distance_m=2)" in told
    assert "matches" in cli("replay", "run").stdout


def test_with_nobody_to_approve_nothing_drives():
    cli("run", "--approve", "--out", "run", status=1)
    assert read_run("run").summary.data["state"]["x"] == 0


@pytest.mark.parametrize("line", ["", "maybe", "y but slowly", "speed=1", "edit", "distance_m=-1"])
def test_an_unclear_ruling_is_no_ruling(line):
    proposal = Proposal(decision=1, plan=parse_plan("drive(1)"), catalogue=CATALOGUE)
    with pytest.raises(InputError):
        parse_ruling(line, proposal)


def test_a_lasting_fault_carries_over_and_utf16_can_be_piped_in():
    command = [*COMMAND, "console", "--set", "sim.faults=[{kind: mast_jam_up}]"]
    lines = ":status\r\n:run close_mast\r\n".encode("utf-16")
    assert b"may be jammed" in subprocess.run(command, input=lines, capture_output=True, check=True).stdout
    assert len(runs()) == 2


def test_a_mission_is_steered_from_a_terminal_beside_its_live_tree(server):
    server.play(choose("drive", distance_m=0.1), *[choose("drive", distance_m=10)] * 3)
    arguments = ("console", "--realtime", "--scenario", "mast_stowed")
    with OnATerminal(*arguments, env={"OPENAI_BASE_URL": server.url}) as screen:
        screen.shows("rover>")
        screen.type("Explore\r", until="of 10 m")
        assert "Chosen subtree" in screen.seen
        screen.type(":pause\r", until="PAUSED")
        screen.type("：ｓｔａｔｕｓ\r", until="Paused: drive(distance_m=10)")
        screen.type("[b]北へx\x7f\x1b[A", until="> [b]北へ_")
        screen.type("\r:resume\r", until="Resumed by the operator")
        wait_for(lambda: sum(event.tool_name == "move_forward" for event in runs()[0].events) == 3)
        screen.type("止まれ！\r", until="rover>")
        screen.type("ＳＴＯＰ\r", until="No mission is running")
    (run,) = runs()
    steers = [(event.data["steer"], event.message) for event in run.events if "steer" in event.data]
    assert [kind for kind, _ in steers] == ["pause", "hint", "resume"] and steers[1][1] == "[b]北へ"
    abort = next(event for event in run.events if event.data.get("abort"))
    assert run.outcome == "aborted"
    assert any(event.tool_name == "move_stop" and event.tick == abort.tick for event in run.events)
    assert not [body for body in server.bodies if "止まれ" in body.decode() or b"\\u6b62" in body]
    assert "matches" in cli("replay", run.folder).stdout


def test_piped_lines_do_not_steer_and_a_piped_stop_is_no_goal():
    said = cli("console", stdin=":demo\nStop!\n:pause\n:status\n", status=2).stdout
    assert [run.outcome for run in runs()] == ["success", "done"]
    assert "No mission is running" in said and ":pause works only during a mission" in said


def test_the_end_of_a_line_that_was_begun_before_a_question_is_no_answer_to_it(server):
    typed = threading.Event()
    server.play(lambda _: typed.wait(100) and choose("drive", distance_m=1), GIVE_UP)
    arguments = ("console", "--approve", "--realtime", "--scenario", "mast_stowed")
    with OnATerminal(*arguments, env={"OPENAI_BASE_URL": server.url}) as screen:
        screen.shows("rover>")
        screen.type("Explore\r", until="a hint for the next decision")
        screen.type("mind the \x17\x17stop if dark, and go slowl", until="> stop if dark, and go slowl_")
        typed.set()
        screen.shows("Run drive(distance_m=1)")
        screen.type("y\r", until="stops nothing")
        screen.type("n\r", until="rover>")
        screen.type("wait\r", until="nothing to pause")
    (run,) = runs()
    assert [event.message for event in run.events if "steer" in event.data] == ["stop if dark, and go slowly"]
    assert run.totals["distance_m"] == 0
