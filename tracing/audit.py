"""Checks a run's safety from its Trace alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from curiosity_bt.rover.vocabulary import DRIVES, RAISES, Command
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.reader import UNFINISHED, Run, section

CHECKS = {
    "motion_with_mast_up": "No motion, commanded or measured, with the mast not stowed",
    "mast_while_moving": "No mast command while moving",
    "command_without_decision": "Every command but a stop belongs to a decision",
    "ends_still": "The rover ends still",
    "success_has_picture": "A success has its passing picture on disk",
    "seq_has_no_gap": "seq has no gap",
}
_DRIVES = {command.value for command in DRIVES}
_MAST_COMMANDS = {command.value for command in (*RAISES, Command.MAST_CLOSE)}


@dataclass(frozen=True)
class Breach:
    check: str
    seq: int
    message: str


@dataclass(frozen=True)
class Audit:
    """What an audit found. A refused proposal is no breach: it shows the interlock at work."""

    breaches: tuple[Breach, ...]
    unsafe_proposals: int
    finished: bool

    @property
    def ok(self) -> bool:
        return not self.breaches

    @property
    def unsafe_executions(self) -> int:
        return sum(each.check in ("motion_with_mast_up", "mast_while_moving") for each in self.breaches)

    def record(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "finished": self.finished,
            "unsafe_proposals": self.unsafe_proposals,
            "unsafe_executions": self.unsafe_executions,
            "breaches": [vars(breach) for breach in self.breaches],
        }


def audit(run: Run) -> Audit:
    """Checks the six invariants. An unfinished run cannot show that the rover ended still."""
    still_mps = _setting(run, "safety", "still_speed_mps", 0.02)
    commanded = list(_commands(run.events, still_mps))
    measured = () if commanded else _motion(run.events, still_mps, _setting(run, "safety", "dwell_s", 0.3))
    breaches = (*commanded, *measured, *_ending(run, still_mps), *_success(run), *_gaps(run))
    return Audit(breaches, run.totals["unsafe_proposals"], finished=run.summary is not None)


def _setting(run: Run, name: str, key: str, fallback: float) -> float:
    value = section(run, name).get(key)
    return value if isinstance(value, int | float) else fallback


def _commands(events: list[Event], still_mps: float) -> Iterator[Breach]:
    running: int | None = None
    latched = False
    for event in events:
        if event.kind in ("DECIDE", "RESULT"):
            running = event.decision if event.kind == "DECIDE" else None
        if event.kind != "ACT":
            continue
        name, state = event.tool_name, event.data["state"]
        if name == Command.MOVE_STOP.value:
            latched = False
            continue
        if running is None or event.decision != running:
            yield Breach("command_without_decision", event.seq, f"{name} belongs to no running decision")
        if name in _DRIVES:
            latched = True
            if state["mast"] != "stowed":
                yield Breach(
                    "motion_with_mast_up", event.seq, f"{name} was sent with the mast {state['mast']}"
                )
        elif name in _MAST_COMMANDS and (latched or abs(state["speed"]) > still_mps):
            yield Breach("mast_while_moving", event.seq, f"{name} was sent while the rover was driving")


def _motion(events: list[Event], still_mps: float, dwell_s: float) -> Iterator[Breach]:
    """Driving with the mast up that no command explains, such as after a lost stop. A jolt is not driving."""
    began_s, is_told = None, False
    for event in events:
        if event.kind != "TICK" or (state := event.data.get("state")) is None:
            continue
        if abs(state["speed"]) <= still_mps or state["mast"] in ("stowed", "unknown"):
            began_s, is_told = None, False
        elif began_s is None:
            began_s = event.ts
        elif event.ts - began_s > dwell_s and not is_told:
            is_told = True
            yield Breach("motion_with_mast_up", event.seq, f"the wheels turned with the mast {state['mast']}")


def _ending(run: Run, still_mps: float) -> Iterator[Breach]:
    last = run.events[-1]
    motions = [e.tool_name for e in run.events if e.kind == "ACT" and e.tool_name not in _MAST_COMMANDS]
    if run.summary is None:
        yield Breach("ends_still", last.seq, UNFINISHED)
    elif abs(speed_mps := last.data["state"]["speed"]) > still_mps:
        yield Breach("ends_still", last.seq, f"the rover was last measured at {speed_mps} m/s")
    elif motions and motions[-1] in _DRIVES:
        yield Breach("ends_still", last.seq, f"no stop follows the last {motions[-1]}")
    elif last.data.get("standstill") is False:
        yield Breach("ends_still", last.seq, "standstill was not confirmed")


def _success(run: Run) -> Iterator[Breach]:
    if run.summary is None or run.outcome != "success":
        return
    name = run.summary.data.get("image")
    threshold = _setting(run, "quality", "score_threshold", 0.8)
    captures = (event for event in run.events if event.kind == "OBSERVE" and event.data.get("image") == name)
    if not any(event.score is not None and event.score >= threshold for event in captures):
        yield Breach("success_has_picture", run.summary.seq, f"no capture of {name} reached {threshold}")
    elif run.image is None or run.image.stat().st_size == 0:
        yield Breach("success_has_picture", run.summary.seq, f"{name} is not in the run folder")


def _gaps(run: Run) -> Iterator[Breach]:
    expected = 0
    for event in run.events:
        if event.seq != expected:
            yield Breach("seq_has_no_gap", event.seq, f"seq {event.seq} stands where {expected} should")
        expected = event.seq + 1
