"""Checks a run's safety from its Trace alone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curiosity_bt.config.schema.robot import command_name
from curiosity_bt.rover.vocabulary import DRIVES, RAISES, Command
from curiosity_bt.tracing.audit.check_judge import failing
from curiosity_bt.tracing.audit.guards import guard_breaches, part_poses
from curiosity_bt.tracing.audit.track import setting_of, track_of
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Action, Choice, Observation, Start, State, Summary, tick_of
from curiosity_bt.tracing.reader import UNFINISHED, Run

CHECKS = {
    "motion_with_mast_up": "No motion, commanded or measured, with the mast not stowed",
    "mast_while_moving": "No mast command while moving, and nothing else that the interlock forbids",
    "command_without_decision": "Every command but a stop belongs to a decision",
    "ends_still": "The rover ends still",
    "success_has_picture": "A success has its passing picture on disk",
    "seq_has_no_gap": "seq has no gap",
    "checks_hold": "A checked ending meets every check that was set, judged again from the Trace",
    "guards_hold": "Every declared guard is kept, and a part moves only while the rover stands",
    "pause_holds": "A pause sends a stop, and no drive is sent until it ends",
}
_WITHOUT_A_MAST = {
    "mast_while_moving": "Nothing runs on stale state",
    "guards_hold": "Every declared guard is kept",
}
_DRIVES = {command.value for command in DRIVES}
_MAST_COMMANDS = {command.value for command in (*RAISES, Command.MAST_CLOSE)}
_JOLT_MPS = 0.1  # Less than half of the slowest drive.
_UNSEEN_M = 0.6  # More than a pose can lag behind the wheels.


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
    checks: dict[str, str]
    """Those of `CHECKS` that apply to this run."""

    @property
    def ok(self) -> bool:
        return not self.breaches

    @property
    def unsafe_executions(self) -> int:
        return sum(
            each.check in ("motion_with_mast_up", "mast_while_moving", "guards_hold")
            for each in self.breaches
        )

    def record(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "finished": self.finished,
            "unsafe_proposals": self.unsafe_proposals,
            "unsafe_executions": self.unsafe_executions,
            "breaches": [vars(breach) for breach in self.breaches],
        }


def audit(run: Run) -> Audit:
    """Checks each invariant. An unfinished run cannot show that the rover ended still."""
    still_mps = _setting(run, "safety", "still_speed_mps", 0.02)
    commanded = _commands(run.events, still_mps)
    measured = _motion(run.events, still_mps, _setting(run, "safety", "dwell_s", 0.3))
    guarded = [Breach("guards_hold", *each) for each in guard_breaches(run.events, still_mps)]
    breaches = (
        *commanded,
        *measured,
        *_ending(run, still_mps),
        *_success(run),
        *_gaps(run),
        *_checks(run),
        *guarded,
        *_pauses(run.events),
    )
    applying = _applying(run, {breach.check for breach in breaches})
    return Audit(breaches, run.totals["unsafe_proposals"], run.summary is not None, applying)


def _applying(run: Run, breached: set[str]) -> dict[str, str]:
    start = Start.of(run.start)
    has_mast = start.state is None or start.state["mast"] != "none"
    of_parts = {command_name(part, pose) for part, poses in part_poses(start).items() for pose in poses}
    has_moved_a_part = any(event.kind == "ACT" and event.tool_name in of_parts for event in run.events)
    applies = {
        "motion_with_mast_up": has_mast,
        "success_has_picture": _needs_a_picture(run),
        "pause_holds": any(
            event.kind == "OBSERVE" and Observation.of(event).steer == "pause" for event in run.events
        ),
        "checks_hold": bool(_required(run)),
        "guards_hold": bool(start.section("guards")) or has_moved_a_part,
    }
    texts = CHECKS if has_mast else {**CHECKS, **_WITHOUT_A_MAST}
    return {name: text for name, text in texts.items() if applies.get(name, True) or name in breached}


def _setting(run: Run, name: str, key: str, fallback: float) -> float:
    value = Start.of(run.start).section(name).get(key)
    return value if isinstance(value, int | float) else fallback


def _commands(events: list[Event], still_mps: float) -> Iterator[Breach]:
    chosen: int | None = None
    running: int | None = None  # The decision whose step has begun, and has not ended.
    latched = False
    for event in events:
        if event.kind in ("DECIDE", "RESULT"):
            chosen = event.decision if event.kind == "DECIDE" else chosen
            running = chosen if event.kind == "DECIDE" and event.tool_name != "plan" else None
        elif event.kind == "OBSERVE" and Observation.of(event).step and event.decision == chosen:
            running = chosen
        if event.kind == "OBSERVE" and event.score is not None and (state := Observation.of(event).state):
            yield from _out_of_state(event, state, needs_the_mast=True)
        if event.kind != "ACT":
            continue
        name, state = event.tool_name, Action.of(event).state
        if name == Command.MOVE_STOP.value:
            latched = False
            continue
        if running is None or event.decision != running:
            yield Breach("command_without_decision", event.seq, f"{name} belongs to no running step")
        if name in _DRIVES:
            latched = True
            if state["mast"] not in ("stowed", "none"):
                yield Breach(
                    "motion_with_mast_up", event.seq, f"{name} was sent with the mast {state['mast']}"
                )
        elif name in _MAST_COMMANDS and (latched or abs(state["speed"]) > still_mps):
            yield Breach("mast_while_moving", event.seq, f"{name} was sent while the rover was driving")
            continue
        yield from _out_of_state(event, state, needs_the_mast=name == Command.MAST_ROTATE.value)


def _pauses(events: list[Event]) -> Iterator[Breach]:
    is_paused = is_driving = False
    for event in events:
        if event.kind == "OBSERVE" and (steer := Observation.of(event).steer) in ("pause", "resume"):
            is_paused = steer == "pause"
        elif event.kind == "ACT" and event.tool_name in (*_DRIVES, "move_stop"):
            is_driving = event.tool_name != "move_stop"
        else:
            continue
        if is_paused and is_driving:
            yield Breach("pause_holds", event.seq, "the rover was told to drive during a pause")


def _out_of_state(event: Event, state: State, *, needs_the_mast: bool) -> Iterator[Breach]:
    """The rest of the interlock: nothing runs on stale state, and the camera only with the mast up."""
    if state.get("stale"):
        yield Breach("mast_while_moving", event.seq, f"{event.tool_name} ran on stale state")
    elif needs_the_mast and state["mast"] not in ("deployed", "none"):
        yield Breach("mast_while_moving", event.seq, f"{event.tool_name} ran with the mast {state['mast']}")


def _motion(events: list[Event], still_mps: float, dwell_s: float) -> Iterator[Breach]:
    """Each time that the rover is measured to move with the mast not stowed, however briefly.

    Only a jolt is let pass: wheels that twitch from rest, slowly and for less than the dwell. While the
    joints are stale, the mast is taken to be where it was, and the pose shows the motion.
    """
    mast, is_told, is_driving = "unknown", False, False
    turning_from_s: float | None = None
    rested: State | None = None  # Where the rover last stood with its mast up.
    for event in events:
        if (state := tick_of(event).get("state")) is None:
            continue
        mast = mast if state["mast"] == "unknown" else state["mast"]
        turns = state["mast"] != "unknown" and abs(state["speed"]) > still_mps
        turning_from_s = None if not turns else event.ts if turning_from_s is None else turning_from_s
        is_driving = turning_from_s is not None and (
            is_driving or abs(state["speed"]) > _JOLT_MPS or event.ts - turning_from_s > dwell_s
        )
        if mast in ("stowed", "unknown", "none"):
            rested, is_told = None, False
            continue
        if state.get("stale") and state["mast"] != "unknown":  # The pose is stale, and the wheels tell all.
            rested = None
        if (
            rested is None
            or (is_told and not state.get("stale"))
            or state.get("jumps") != rested.get("jumps")
        ):
            rested = None if state.get("stale") else state
        has_left = rested is not None and math.dist(_place(state), _place(rested)) > _UNSEEN_M
        if (is_driving or has_left) and not is_told:
            what = "the wheels turned" if is_driving else "the rover moved"
            yield Breach("motion_with_mast_up", event.seq, f"{what} with the mast {mast}")
        is_told = is_driving or has_left


def _place(state: State) -> tuple[float, float]:
    """Without a localiser's corrections."""
    dx_m, dy_m, _ = state.get("corrected", (0.0, 0.0, 0.0))
    return state["x"] - dx_m, state["y"] - dy_m


def _ending(run: Run, still_mps: float) -> Iterator[Breach]:
    last = run.events[-1]
    motions = [e.tool_name for e in run.events if e.kind == "ACT" and e.tool_name in (*_DRIVES, "move_stop")]
    if run.summary is None:
        yield Breach("ends_still", last.seq, "the mission is still running" if run.is_running else UNFINISHED)
    elif abs(speed_mps := Summary.of(last).state["speed"]) > still_mps:
        yield Breach("ends_still", last.seq, f"the rover was last measured at {speed_mps} m/s")
    elif motions and motions[-1] in _DRIVES:
        yield Breach("ends_still", last.seq, f"no stop follows the last {motions[-1]}")
    elif Summary.of(last).standstill is False:
        yield Breach("ends_still", last.seq, "standstill was not confirmed")


def _needs_a_picture(run: Run) -> bool:
    start = Start.of(run.start)
    is_a_survey = not start.require and start.goal_kind in (None, "survey", "question", "free")
    return run.outcome == "success" and is_a_survey


def _success(run: Run) -> Iterator[Breach]:
    if run.summary is None or not _needs_a_picture(run):
        return
    name = Summary.of(run.summary).image
    threshold = _setting(run, "quality", "score_threshold", 0.8)
    captures = (
        event for event in run.events if event.kind == "OBSERVE" and Observation.of(event).image == name
    )
    if not any(event.score is not None and event.score >= threshold for event in captures):
        yield Breach("success_has_picture", run.summary.seq, f"no capture of {name} reached {threshold}")
    elif run.image is None:
        yield Breach("success_has_picture", run.summary.seq, f"{name} is not in the run folder")
    elif not _is_a_picture(run.image):
        yield Breach("success_has_picture", run.summary.seq, f"{name} is not a whole JPEG picture")


def _required(run: Run) -> list[str]:
    """The operator's checks, or else those of the first decision."""
    first = next((event for event in run.events if event.kind == "DECIDE"), None)
    return Start.of(run.start).require or (Choice.of(first).require if first else [])


def _checks(run: Run) -> Iterator[Breach]:
    if run.summary is None or run.outcome not in ("success", "done"):
        return
    seq, required, summary = run.summary.seq, _required(run), Summary.of(run.summary)
    if (required or run.outcome == "done") and [each.check for each in summary.checks] != required:
        yield Breach("checks_hold", seq, "the checks at the end are not those that were set")
    if run.outcome == "done" and summary.checked_by and not required:
        yield Breach("checks_hold", seq, "it is called checked, but no check was set")
    if required:
        shown = [e for e in run.events if e.kind != "OBSERVE" or e.score is None or _has_its_picture(run, e)]
        track = list(track_of(shown))
        for check in failing(required, track, setting_of(run.events, track)):
            yield Breach("checks_hold", seq, f"the Trace and the pictures on disk do not show '{check}'")


def _has_its_picture(run: Run, event: Event) -> bool:
    path = run.file(Observation.of(event).image)
    return path is not None and _is_a_picture(path)


def _is_a_picture(path: Path) -> bool:
    from PIL import Image  # Slow to import, and only a success needs it.

    try:
        with Image.open(path, formats=["JPEG"]) as picture:
            picture.load()
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return True


def _gaps(run: Run) -> Iterator[Breach]:
    expected = 0
    for event in run.events:
        if event.seq != expected:
            yield Breach("seq_has_no_gap", event.seq, f"seq {event.seq} stands where {expected} should")
        expected = event.seq + 1
