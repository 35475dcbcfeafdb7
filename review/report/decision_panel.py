"""What the report's script is given of each decision."""

from collections.abc import Iterator
from typing import Any

from curiosity_bt.review.report.history import Rows
from curiosity_bt.tracing.decisions import RecordedDecision, RecordedStep, usage_of
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import (
    Action,
    Choice,
    Error,
    Exchange,
    Hypothesis,
    Observation,
    Usage,
    as_text,
    payload_of,
)
from curiosity_bt.tracing.story import is_good_news, is_refusal, result_text


class DecisionPanel:
    """Writes the list `decisions`. Each row is a name and a value, and is about the latest decision.

    `new` begins one, `set` changes its fields, and `result` ends its last step. Any other adds to its list.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows = rows["decisions"]
        self._decision: RecordedDecision | None = None
        self._fields: dict[str, Any] = {}

    def add(self, event: Event) -> None:
        decision = self._decision
        if event.decision is not None and (decision is None or decision.number != event.decision):
            self._decision = decision = RecordedDecision(event.decision, event.tick)
            self._rows.append(("new", {"number": decision.number, "tick": decision.tick}))
            self._fields = {}
        if decision is None or event.kind == "TICK":
            return
        count = len(decision.steps)
        decision.add(event)
        self._rows += [("steps", _step(step)) for step in decision.steps[count:]]
        self._rows += _entries(event, decision)
        fields = {**_fields(event, decision), "cost": decision.cost}
        if changed := {name: value for name, value in fields.items() if self._fields.get(name) != value}:
            self._fields.update(changed)
            self._rows.append(("set", changed))


def _fields(event: Event, decision: RecordedDecision) -> dict[str, Any]:
    if _ends_it(event):
        return {"ended": event.tick}
    if event.kind == "HYPOTHESIZE":
        said = Hypothesis.of(event)
        shifts = [(name, e.before or "none", e.after or "none") for name, e in said.belief.diff.items()]
        return {
            "thought": said.thought,
            "hypothesis": event.message,
            "belief": said.belief.cause,
            "shifts": shifts,
        }
    choice = decision.choice and _choice(decision, decision.choice)
    return {"observation": decision.observation, "choice": choice}


def _entries(event: Event, decision: RecordedDecision) -> Iterator[tuple[str, Any]]:
    if event.kind == "RESULT":
        yield "result", _result(event)
    elif event.kind == "ACT" and event.decision == decision.number and not Action.of(event).repeat:
        yield "commands", {"tick": event.tick, "name": event.message}
    elif event.kind == "OBSERVE" and (rehearsal := Observation.of(event).rehearsal):
        yield "rehearsals", {**rehearsal, "tick": event.tick}
    for label, text in _notes(event):
        yield "notes", {"tick": event.tick, "label": label, "text": text}
    if usage := usage_of(event):
        yield "requests", _request(event, usage)


def _choice(decision: RecordedDecision, event: Event) -> dict[str, Any]:
    choice = Choice.of(event)
    return {
        "tick": event.tick,
        "title": decision.title,
        "plan": decision.plan,
        "checks": choice.require,
        "proposed": {
            "title": event.message,
            "plan": choice.plan,
            "cost": None if choice.plan else event.cost,
        },
    }


def _step(step: RecordedStep) -> dict[str, Any]:
    first, mark = step.first, step.mark
    place = {"tick": first.tick, "number": mark.step, "line": mark.line, "round": mark.round}
    return {**place, "name": first.tool_name}


def _result(event: Event) -> dict[str, Any]:
    failure = "refused" if is_refusal(event) else "failed"
    return {
        "tick": event.tick,
        "verdict": "ok" if is_good_news(event) else "ran" if event.ok else failure,
        "text": result_text(event),
    }


def _notes(event: Event) -> Iterator[tuple[str, str]]:
    """Errors, the sanitizer's changes and what the operator did."""
    match payload := payload_of(event):
        case Observation(step=None, proposal=None, rehearsal=None) if (
            event.actor in ("tree", "operator") and event.message
        ):
            yield "hint" if payload.steer == "hint" else event.actor, event.message
        case Choice():
            yield from (("sanitized", change.text) for change in payload.changes)
        case Error():
            yield "error", event.message


def _ends_it(event: Event) -> bool:
    """Whether from here on the decision neither waits nor runs."""
    if event.kind == "ERROR":
        return event.actor == "planner" and not Error.of(event).retry
    return event.kind == "SUMMARY" or (event.kind == "OBSERVE" and Observation.of(event).abort)


def _request(event: Event, usage: Usage) -> dict[str, Any]:
    sent = usage if isinstance(usage, Exchange) else Exchange()
    return {
        "count": max(usage.requests, 1),
        "prompt": sent.prompt,
        "followUp": _conversation(sent.follow_up) if sent.follow_up else "",
        "pictures": sent.pictures,
        "reply": sent.reply,
        "trouble": "" if event.kind == "DECIDE" else event.message,
        "model": as_text(event.data.get("served_model")),
        "tokens": usage.token_count,
        "seconds": usage.latency_s,
    }


def _conversation(messages: object) -> str:
    if not isinstance(messages, list) or not all(isinstance(each, dict) for each in messages):
        return as_text(messages)
    return "\n\n".join(f"{as_text(each.get('role'))}: {as_text(each.get('content'))}" for each in messages)
