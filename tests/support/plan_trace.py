"""A written-out Trace of a plan with a loop, a condition that turns false, and an `except`."""

import json

from curiosity_bt.tracing.reader import read_run

LOOP = """try:
    with only_while(battery > 0.3):
        for _ in range(3):
            drive(1)
except:
    open_mast()"""
_STATE = {"x": 0.0, "y": 0.0, "yaw": 0.0, "pan": 0.0, "mast": "stowed", "speed": 0.0}


def looping_run(folder, change=lambda lines: None):
    def line(tick, kind, message, data, actor="tree", **more):
        more = {"tool_name": message.partition("(")[0], **more}
        return dict(
            ts=tick / 10, tick=tick, kind=kind, actor=actor, decision=1, message=message, data=data, **more
        )

    def command(tick, name):
        return line(tick, "ACT", name, {"state": _STATE}, "rover")

    one, two = ({"step": n, "line": 4, "round": [n]} for n in (1, 2))
    start = {"format": 1, "goal": "Go on", "planner": "scripted", "seed": 0, "config": {}, "state": _STATE}
    low = {"ok": False, "error_reason": "battery > 0.3 no longer holds"}
    lines = [
        {**line(0, "START", "Go on", start, "operator"), "decision": None},
        line(1, "DECIDE", "plan", {"plan": LOOP, "params": {}, "quote": None}, "planner"),
        line(10, "OBSERVE", "drive(distance_m=1)", {**one, "params": {"distance_m": 1}}),
        command(10, "move_forward"),
        command(19, "move_stop"),
        line(20, "RESULT", "moved 1.0 m", one, tool_name="drive", ok=True, cost=6.0),
        line(20, "OBSERVE", "drive(distance_m=1)", {**two, "params": {"distance_m": 1}}),
        command(21, "move_forward"),
        command(29, "move_stop"),
        line(30, "RESULT", low["error_reason"], two, tool_name="drive", cost=5.5, **low),
        line(30, "RESULT", low["error_reason"], {"line": 2}, tool_name="plan", **low),
        line(31, "OBSERVE", "open_mast", {"step": 3, "line": 6, "params": {}}),
        command(31, "mast_open"),
        line(40, "RESULT", "mast up", {"step": 3, "line": 6}, tool_name="open_mast", ok=True, cost=2.0),
    ]
    change(lines)
    folder.mkdir()
    text = "".join(json.dumps({"seq": seq, **each}) + "\n" for seq, each in enumerate(lines))
    (folder / "trace.jsonl").write_text(text)
    return read_run(folder)
