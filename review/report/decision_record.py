"""Gathers what the Trace holds of each decision, from the question to the result."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.outline import edited_title
from curiosity_bt.tracing.payloads import (
    Action,
    Approval,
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
from curiosity_bt.tracing.story import is_good_news, plan_cost


@dataclass
class DecisionRecord:
    """One decision. It begins when the planner is asked, so it may lack a choice as well as a result."""

    number: int
    tick: int
    observation: str = ""
    thought: str = ""
    hypothesis: str = ""
    belief: str = ""
    shifts: list[tuple[str, str, str]] = field(default_factory=list)
    """What changed in the belief: the aspect, from, and to."""
    choice: dict[str, Any] | None = None
    commands: list[dict[str, Any]] = field(default_factory=list)
    results: list[dict[str, Any]] = field(default_factory=list)
    """One for each step that ran."""
    checks: list[str] = field(default_factory=list)
    """The planner's own."""
    notes: list[dict[str, Any]] = field(default_factory=list)
    """Errors, the sanitizer's changes and what the operator did."""
    requests: list[dict[str, Any]] = field(default_factory=list)
    """What went to the model, each with what came back."""
    ended: int | None = None
    """The tick from which it neither waits nor runs."""
    _decide: Event | None = None

    def add(self, event: Event) -> None:
        match payload := payload_of(event):
            case Observation() if event.actor == "planner":
                self.observation = event.message
            case Observation(approval=Approval(verdict="edit") as ruling) if self.choice and self._decide:
                self.choice["title"] = edited_title(self._decide, ruling.params)
                self._note(event, "operator", event.message)
            case Observation(step=None, proposal=None) if event.actor != "rover" and event.message:
                self._note(event, "hint" if payload.steer == "hint" else event.actor, event.message)
            case Hypothesis(belief=belief):
                self.hypothesis, self.thought, self.belief = (
                    event.message,
                    payload.thought or "",
                    belief.cause,
                )
                self.shifts = [
                    (name, each.before or "none", each.after or "none") for name, each in belief.diff.items()
                ]
            case Choice():
                self._decide, self.checks = event, payload.require
                proposed = {"title": event.message, "cost": plan_cost(event)}
                self.choice = {"tick": event.tick, "title": event.message, "cost": 0, "proposed": proposed}
                for change in payload.changes:
                    self._note(event, "sanitized", change.text)
            case Action(repeat=False) if event.decision == self.number:
                self.commands.append({"tick": event.tick, "name": event.message})
            case Result(refused=refused):
                verdict = (
                    "ok" if is_good_news(event) else "ran" if event.ok else "refused" if refused else "failed"
                )
                step = f"{payload.step}. {event.tool_name}: " if payload.step else ""
                # A finish that ran says "done", even if it gives up.
                text = (
                    f"{step}{event.message}"
                    if event.tool_name != "finish" or not event.ok
                    else step.rstrip(": ")
                )
                self.results.append(
                    {"tick": event.tick, "verdict": verdict, "name": event.tool_name, "text": text}
                )
            case Error():
                self._note(event, "error", event.message)
        if self.choice and event.cost and event.kind != "SUMMARY":
            self.choice["cost"] = round(self.choice["cost"] + event.cost, 2)
        if isinstance(payload, Usage) and (payload.requests or getattr(payload, "reply", None) is not None):
            self._quote(event, payload)
        is_fatal = isinstance(payload, Error) and event.actor == "planner" and not payload.retry
        if self.ended is None and (is_fatal or event.kind == "SUMMARY" or getattr(payload, "abort", False)):
            self.ended = event.tick

    def record(self) -> dict[str, Any]:
        _fill_in_prompts(self.requests)
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _note(self, event: Event, label: str, text: str) -> None:
        self.notes.append({"tick": event.tick, "label": label, "text": text})

    def _quote(self, event: Event, usage: Usage) -> None:
        sent = usage if isinstance(usage, Exchange) else Exchange()
        self.requests.append(
            {
                "count": max(usage.requests, 1),
                "prompt": sent.prompt,
                "followUp": _conversation(sent.follow_up) if sent.follow_up else "",
                "pictures": sent.pictures,
                "reply": sent.reply,
                "trouble": "" if event.kind == "DECIDE" else event.message,
                "model": as_text(event.data.get("served_model")),
                "tokens": sum(usage.tokens.get(name, 0) for name in ("prompt", "completion")),
                "seconds": usage.latency_s,
            }
        )


def _fill_in_prompts(requests: list[dict[str, Any]]) -> None:
    """The first release recorded only the last prompt. That is the first one, and the last rejection."""
    if not requests or requests[0]["prompt"] or requests[-1]["followUp"]:
        return
    last, rejections = (
        requests[-1]["prompt"],
        [each["trouble"] for each in requests[:-1] if each["reply"] is not None],
    )
    first, found, again = last.partition(f"\n{rejections[-1]}") if rejections else (last, "", "")
    if found or not rejections:
        prompt = first
        for each in requests:
            each["prompt"] = prompt
            prompt = prompt if each["reply"] is None else f"{first}\n{each['trouble']}{again}"
    else:  # A decision that failed recorded the first prompt, with its last reply.
        requests[0]["prompt"], requests[-1]["prompt"] = last, ""


def decision_records(events: Iterable[Event]) -> list[DecisionRecord]:
    """In order. An event with no decision's number, such as a late fault, goes with the latest."""
    records: list[DecisionRecord] = []
    for event in events:
        if event.decision is not None and (not records or records[-1].number != event.decision):
            records.append(DecisionRecord(event.decision, event.tick))
        if records and event.kind != "TICK":
            records[-1].add(event)
    return records


def _conversation(messages: object) -> str:
    if not isinstance(messages, list) or not all(isinstance(each, dict) for each in messages):
        return as_text(messages)
    return "\n\n".join(f"{as_text(each.get('role'))}: {as_text(each.get('content'))}" for each in messages)
