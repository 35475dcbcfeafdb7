"""What the report's script is given of each decision."""

from collections.abc import Iterator
from typing import Any

from curiosity_bt.tracing.decisions import RecordedDecision, RecordedStep
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import (
    Action,
    Choice,
    Error,
    Exchange,
    Hypothesis,
    Observation,
    Result,
    Usage,
    as_text,
    payload_of,
)
from curiosity_bt.tracing.story import is_good_news


def panel_of(decision: RecordedDecision) -> dict[str, Any]:
    said = decision.hypothesis
    reasoning = Hypothesis.of(said) if said else Hypothesis()
    return {
        "number": decision.number,
        "tick": decision.tick,
        "observation": decision.observation,
        "thought": reasoning.thought or "",
        "hypothesis": said.message if said else "",
        "belief": reasoning.belief.cause,
        "shifts": [
            (name, each.before or "none", each.after or "none")
            for name, each in reasoning.belief.diff.items()
        ],
        "choice": decision.choice and _choice(decision, decision.choice),
        "steps": list(map(_step, decision.steps)),
        "commands": [
            {"tick": event.tick, "name": event.message}
            for event in decision.events
            if event.kind == "ACT" and event.decision == decision.number and not Action.of(event).repeat
        ],
        "notes": [
            {"tick": event.tick, "label": label, "text": text}
            for event in decision.events
            for label, text in _notes(event)
        ],
        "requests": [_request(*each) for each in decision.usages],
        "ended": next((event.tick for event in decision.events if _ends_it(event)), None),
    }


def _choice(decision: RecordedDecision, event: Event) -> dict[str, Any]:
    choice = Choice.of(event)
    return {
        "tick": event.tick,
        "title": decision.title,
        "plan": decision.plan,
        "cost": decision.cost,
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
    return {**place, "name": first.tool_name, "result": step.result and _result(step.result)}


def _result(event: Event) -> dict[str, Any]:
    failure = "refused" if Result.of(event).refused else "failed"
    says_done = event.tool_name == "finish" and event.ok  # It does so even if it gives up.
    return {
        "tick": event.tick,
        "verdict": "ok" if is_good_news(event) else "ran" if event.ok else failure,
        "text": "" if says_done else event.message,
    }


def _notes(event: Event) -> Iterator[tuple[str, str]]:
    """Errors, the sanitizer's changes and what the operator did."""
    match payload := payload_of(event):
        case Observation(step=None, proposal=None) if event.actor in ("tree", "operator") and event.message:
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
