"""What the report says first: how the mission ended, what was measured, and only then what was claimed."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from curiosity_bt.config.schema.robot import NO_POSES
from curiosity_bt.review.report.texts import Phrase
from curiosity_bt.review.world import fraction
from curiosity_bt.rover.vocabulary import wrapped
from curiosity_bt.tracing.events import GOOD_OUTCOMES, Event
from curiosity_bt.tracing.last_known import LastKnown
from curiosity_bt.tracing.payloads import Observation, Start, State, StepMark, Summary, as_text
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.text import printable, score_text

_NO_STANDSTILL = ("no_standstill", "standstill_unconfirmed")
_NOT_MEASURED = (
    "not_done",
    "not_offered",
    "bad_parameters",
    "bad_plan",
    "rehearsal_failed",
    "rejected",
    "budget_spent",
)


@dataclass(frozen=True, kw_only=True)
class Headline:
    outcome: Phrase
    tone: str
    account: list[Phrase]
    claim: str = ""
    """The planner's own words."""
    claimant: str = "planner"


def headline_of(run: Run) -> Headline:
    last, start = LastKnown.of(run.events), Start.of(run.start)
    if start.rover == "twin":
        account = [*_foreseen(run), *_place(last, "twin.ends_at")]
        return Headline(outcome=Phrase("outcome.rehearsal"), tone="twin", account=account)
    if run.is_running:
        account = [Phrase("end.running", {"tick": last.tick}), *_place(last, "rover.last_seen")]
        return Headline(outcome=Phrase("outcome.running"), tone="RUNNING", account=account)
    if run.summary is None:
        speed = {"speed": f"{last.state['speed']:.2f}"} if last.state else {}
        cut = Phrase("end.cut_off_at_speed" if speed else "end.cut_off", {"tick": last.tick, **speed})
        account = [cut, Phrase(f"cut.{last.motion}"), *_place(last, "rover.last_seen")]
        return Headline(
            outcome=Phrase("outcome.unfinished"),
            tone="warn" if last.motion == "still" else "bad",
            account=account,
        )
    summary, is_still = Summary.of(run.summary), last.motion == "still"
    outcome = "unchecked" if summary.is_unchecked_claim else summary.outcome
    if summary.outcome in GOOD_OUTCOMES and is_still:
        rover = [*_place(last, "rover.measured"), *_parts(last.fresh)]
    elif is_still and last.fresh is last.state:
        rover = [*_place(last, "rover.stopped_at")]
    else:
        rover = [
            Phrase("rover.stopped" if is_still else "rover.unconfirmed"),
            *_place(last, "rover.last_seen"),
        ]
    what = list(_what_happened(run, run.summary, outcome))
    if outcome in ("gave_up", "failed", "unchecked"):
        what += _last_error(run, told=_cause(run, run.summary) if outcome == "failed" else None)
    if is_still and [each.key for each in what] == ["end.picture"]:
        rover = []
    is_chosen = any(each.key == "end.chose" for each in what)  # That tells the result already.
    claim = "" if is_chosen else as_text(run.summary.data.get("answer"))
    return Headline(
        outcome=Phrase(f"outcome.{outcome}"),
        tone="bad" if outcome == "failed" or not is_still else "good" if outcome in GOOD_OUTCOMES else "warn",
        account=[*rover, *what] if outcome in ("unchecked", "answered") else [*what, *rover],
        claim="\n".join(map(printable, claim.splitlines())),
        claimant="plan" if _is_the_operators(start) else "planner",
    )


def _is_the_operators(start: Start) -> bool:
    return start.planner == "operator" or start.goal_kind == "plan"


def _result_of_the_choice(run: Run) -> Event | None:
    """Of the one subtree that an operator has chosen, if that is what ran."""
    first = next((event for event in run.events if event.kind == "RESULT"), None)
    is_choice = first and first.tool_name not in ("plan", "finish") and not StepMark.of(first).line
    return first if is_choice and Start.of(run.start).planner == "operator" else None


def _foreseen(run: Run) -> Iterator[Phrase]:
    """An error that an `except` caught is no failure, so only the last result counts."""
    last = next((event for event in reversed(run.events) if event.kind == "RESULT"), None)
    failed = next((each for each in (last, run.summary) if each and each.error_reason), None)
    if failed is None or failed.data.get("error_code") == "cannot_rehearse":
        yield Phrase("twin.runs_through" if run.outcome in GOOD_OUTCOMES else "twin.stops")
    else:
        values = {"reason": printable(failed.error_reason).rstrip("."), "line": StepMark.of(failed).line}
        yield Phrase("twin.fails_at" if values["line"] else "twin.fails", values)


def _last_error(run: Run, *, told: str | None) -> Iterator[Phrase]:
    """The last that the rover met. A fault goes before a refusal, which often only follows from it."""
    errors = [
        event
        for event in run.events
        if event.kind in ("RESULT", "ERROR") and event.actor != "planner" and event.error_reason
        if event.data.get("error_code") not in (*_NOT_MEASURED, *_NO_STANDSTILL)
    ]
    faults = [event for event in errors if not event.data.get("refused")]
    for event in (faults or errors)[-1:]:
        if (reason := printable(event.error_reason).rstrip(".")) not in (told or ""):
            yield Phrase("rover.last_error", {"reason": reason})


def _what_happened(run: Run, event: Event, outcome: str) -> Iterator[Phrase]:
    start, summary = Start.of(run.start), Summary.of(event)
    if outcome == "success" and summary.image and not start.require:
        taken = (
            each.message
            for each in run.events
            if each.kind == "OBSERVE" and Observation.of(each).image == summary.image
        )
        # A state is rounded, and could differ in the last digit.
        place = re.search(r"X (\S+) m", next(taken, ""))
        x_m = place[1] if place else f"{summary.state['x']:.2f}"
        yield Phrase("end.picture", {"score": score_text(event.score or 0), "x": x_m})
    elif outcome == "answered":
        yield from _status(event.data.get("status"))
    elif outcome == "done" and (result := _result_of_the_choice(run)):
        yield Phrase("end.chose", {"name": result.tool_name, "result": printable(result.message).rstrip(".")})
    elif outcome == "done" and summary.checked_by is None:
        yield Phrase("end.ran")
    elif outcome == "gave_up" and _is_the_operators(start):
        yield Phrase("end.plan_gave_up")
    elif outcome not in ("failed", "aborted"):
        yield Phrase(f"end.{outcome}")
    elif cause := _cause(run, event):
        yield Phrase(f"end.{outcome}", {"reason": printable(cause).rstrip(".")})


def _cause(run: Run, summary: Event) -> str | None:
    """A standstill that is not confirmed has a sentence of its own. Its cause is what went wrong before."""
    if summary.data.get("error_code") not in _NO_STANDSTILL:
        return summary.error_reason or summary.message
    for event in reversed(run.events):
        if event.kind == "DECIDE":
            break
        if event.error_reason and event.data.get("error_code") not in _NO_STANDSTILL:
            return event.error_reason
    return None


def _status(status: object) -> Iterator[Phrase]:
    """What `report_status` found, beyond the pose and the parts."""
    if isinstance(status, dict):
        yield Phrase("rover.may_move" if status.get("may_move") else "rover.may_not_move")
        if (score := fraction(status.get("last_score"))) is not None:
            yield Phrase("rover.last_score", {"score": score_text(score)})
        if error := status.get("last_error"):
            yield Phrase("rover.last_error", {"reason": printable(as_text(error)).rstrip(".")})


def _place(last: LastKnown, key: str) -> Iterator[Phrase]:
    if state := last.fresh:
        heading = round(math.degrees(wrapped(state["yaw"])))
        yield Phrase(key, {"x": f"{state['x']:.2f}", "y": f"{state['y']:.2f}", "heading": heading})


def _parts(state: State | None) -> Iterator[Phrase]:
    if state and state["mast"] in ("stowed", "deployed"):
        yield Phrase(f"rover.mast.{state['mast']}")
    if state and state.get("arm") in ("open", "stowed"):
        yield Phrase(f"rover.arm.{state['arm']}")
    for part, pose in state.get("parts", {}).items() if state else ():
        if pose not in NO_POSES:
            yield Phrase("rover.part", {"part": part, "pose": pose})
