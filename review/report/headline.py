"""What the report says first: how the mission ended, what was measured, and only then what was claimed."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from curiosity_bt.review.report.texts import Phrase
from curiosity_bt.rover.vocabulary import wrapped
from curiosity_bt.tracing.events import GOOD_OUTCOMES, Event
from curiosity_bt.tracing.last_known import LastKnown
from curiosity_bt.tracing.payloads import Observation, Start, State, Summary, as_text
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.text import printable, score_text


@dataclass(frozen=True, kw_only=True)
class Headline:
    outcome: Phrase
    tone: str
    account: list[Phrase]
    claim: str = ""
    """The planner's own words."""


def headline_of(run: Run) -> Headline:
    last = LastKnown.of(run.events)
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
    what = _what_happened(run, run.summary, outcome)
    is_plain_survey = what.key == "end.picture" and is_still
    return Headline(
        outcome=Phrase(f"outcome.{outcome}"),
        tone="bad" if outcome == "failed" or not is_still else "good" if outcome in GOOD_OUTCOMES else "warn",
        account=[what]
        if is_plain_survey
        else [*rover, what]
        if outcome in ("unchecked", "answered")
        else [what, *rover],
        claim=printable(as_text(run.summary.data.get("answer"))),
    )


def _what_happened(run: Run, event: Event, outcome: str) -> Phrase:
    start, image = Start.of(run.start), Summary.of(event).image
    if outcome == "success" and image and not start.require:
        taken = (
            each.message
            for each in run.events
            if each.kind == "OBSERVE" and Observation.of(each).image == image
        )
        place = re.search(
            r"X (\S+) m", next(taken, "")
        )  # A state is rounded, and could differ in the last digit.
        x_m = place[1] if place else f"{Summary.of(event).state['x']:.2f}"
        return Phrase("end.picture", {"score": score_text(event.score or 0), "x": x_m})
    reason = printable(event.error_reason or event.message).rstrip(".")
    return Phrase(f"end.{outcome}", {"reason": reason} if outcome in ("failed", "aborted") else {})


def _place(last: LastKnown, key: str) -> Iterator[Phrase]:
    if state := last.fresh:
        heading = round(math.degrees(wrapped(state["yaw"])))
        yield Phrase(key, {"x": f"{state['x']:.2f}", "y": f"{state['y']:.2f}", "heading": heading})


def _parts(state: State | None) -> Iterator[Phrase]:
    if state and state["mast"] in ("stowed", "deployed"):
        yield Phrase(f"rover.mast.{state['mast']}")
    if state and state.get("arm") in ("open", "stowed"):
        yield Phrase(f"rover.arm.{state['arm']}")
