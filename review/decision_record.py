"""Gathers what the Trace holds of each decision, from the question to the result."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import (
    Action,
    Choice,
    Error,
    Exchange,
    Hypothesis,
    Observation,
    Result,
    as_text,
    payload_of,
)
from curiosity_bt.tracing.story import plan_cost
from curiosity_bt.tracing.text import counted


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
    exchange: list[tuple[str, str]] = field(default_factory=list)
    """What went to the model and what came back: a title and the raw text."""

    def add(self, event: Event) -> None:
        match payload := payload_of(event):
            case Observation() if event.actor == "planner":
                self.observation = event.message
            case Observation(step=None) if event.actor != "rover":
                self._note(event, event.actor, event.message)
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
                cost, self.checks = f"{plan_cost(event):g}", payload.require
                self.choice = {
                    "tick": event.tick,
                    "title": event.message,
                    "cost": cost,
                    "usage": _usage(payload),
                }
                for change in payload.changes:
                    self._note(event, "sanitized", change.text)
                self._quote(payload, reply="Raw reply")
            case Action(repeat=False) if event.decision == self.number:
                self.commands.append({"tick": event.tick, "name": event.message})
            case Result(refused=refused):
                verdict = "ok" if event.ok else "refused" if refused else "failed"
                step = f"step {payload.step}, {event.tool_name}: " if payload.step else ""
                self.results.append({"tick": event.tick, "verdict": verdict, "text": step + event.message})
            case Error():
                self._note(event, "error", event.message)
                self._quote(payload, reply=f"Rejected reply at tick {event.tick}")

    def _note(self, event: Event, label: str, text: str) -> None:
        self.notes.append({"tick": event.tick, "label": label, "text": text})

    def _quote(self, exchange: Exchange, *, reply: str) -> None:
        if exchange.prompt:
            self.exchange.insert(0, ("Prompt", exchange.prompt))
        if exchange.follow_up:
            self.exchange.append(("Messages after the prompt", _conversation(exchange.follow_up)))
        if exchange.reply is not None:
            self.exchange.append((reply, exchange.reply or "(nothing)"))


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


def _usage(choice: Choice) -> str:
    tokens = sum(choice.tokens.get(name, 0) for name in ("prompt", "completion"))
    parts = [choice.served_model, counted(tokens, "token") if tokens else "", f"{choice.latency_s:.2f} s"]
    return ", ".join(filter(None, parts)) if choice.requests else ""
