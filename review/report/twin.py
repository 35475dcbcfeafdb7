"""A run of the twin, as its page tells it. The twin sends no command, and its scores are assumed."""

import re
from dataclasses import replace

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.reader import Run

_SCORE = re.compile(r"\b(score|best)(?: is| was)? (\d(?:\.\d+)?)\b(?:, passes|, too dark)?")


def as_foreseen(run: Run) -> Run:
    kept = (
        event
        for event in run.events[1:]
        if event.kind != "ACT"
        and event.actor != "operator"
        and (event.kind != "OBSERVE" or event.score is None)
    )
    return replace(run, events=[run.start, *map(_unmeasured, kept)])


def _unmeasured(event: Event) -> Event:
    data = dict(event.data)
    if "nodes" in data:
        data["nodes"] = [(index, status, _assumed(text)) for index, status, text in data["nodes"]]
    if event.kind == "SUMMARY":
        data["checks"] = [{**each, "measured": _assumed(each["measured"])} for each in data.get("checks", ())]
        data["image"] = None
    reason = event.error_reason and _assumed(event.error_reason)
    return replace(event, message=_assumed(event.message), error_reason=reason, score=None, data=data)


def _assumed(text: str) -> str:
    return _SCORE.sub(
        lambda found: f"{found[1]} assumed {'to pass' if float(found[2]) else 'too dark'}", text
    )
