"""Gathers what the Trace holds of each decision, from the question to the result."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.story import counted


@dataclass
class Dossier:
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
    result: dict[str, Any] | None = None
    notes: list[dict[str, Any]] = field(default_factory=list)
    """Errors, the sanitizer's changes and what the operator did."""
    exchange: list[tuple[str, str]] = field(default_factory=list)
    """What went to the model and what came back: a title and the raw text."""

    def add(self, event: Event) -> None:
        data = event.data
        match event.kind:
            case "OBSERVE" if event.actor == "planner":
                self.observation = event.message
            case "OBSERVE" if event.actor != "rover":
                self._note(event, event.actor, event.message)
            case "HYPOTHESIZE":
                belief = data.get("belief", {})
                self.hypothesis, self.thought = event.message, _text(data.get("thought"))
                self.belief = _text(belief.get("cause"))
                self.shifts = [
                    (aspect, _text(shift["from"]) or "none", _text(shift["to"]) or "none")
                    for aspect, shift in belief.get("diff", {}).items()
                ]
            case "DECIDE":
                self.choice = {
                    "tick": event.tick,
                    "title": event.message,
                    "cost": f"{event.cost or 0:g}",
                    "usage": _usage(data),
                }
                for change in data.get("changes", ()):
                    self._note(event, "sanitized", change["text"])
                self._quote(data, reply="Raw reply")
            case "ACT" if event.decision == self.number and not data.get("repeat"):
                self.commands.append({"tick": event.tick, "name": event.message})
            case "RESULT":
                verdict = "ok" if event.ok else "refused" if data.get("refused") else "failed"
                self.result = {"tick": event.tick, "verdict": verdict, "text": event.message}
            case "ERROR":
                self._note(event, "error", event.message)
                self._quote(data, reply=f"Rejected reply at tick {event.tick}")

    def _note(self, event: Event, label: str, text: str) -> None:
        self.notes.append({"tick": event.tick, "label": label, "text": text})

    def _quote(self, data: dict[str, Any], *, reply: str) -> None:
        if prompt := _text(data.get("prompt")):
            self.exchange.insert(0, ("Prompt", prompt))
        if follow_up := data.get("follow_up"):
            self.exchange.append(("Messages after the prompt", _conversation(follow_up)))
        if "reply" in data:
            self.exchange.append((reply, _text(data["reply"]) or "(nothing)"))


def dossiers_of(events: Iterable[Event]) -> list[Dossier]:
    """In order. An event with no decision's number, such as a late fault, goes with the latest."""
    dossiers: list[Dossier] = []
    for event in events:
        if event.decision is not None and (not dossiers or dossiers[-1].number != event.decision):
            dossiers.append(Dossier(event.decision, event.tick))
        if dossiers and event.kind != "TICK":
            dossiers[-1].add(event)
    return dossiers


def _text(value: object) -> str:
    """A field that the Trace's schema leaves open."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _conversation(messages: object) -> str:
    if not isinstance(messages, list) or not all(isinstance(each, dict) for each in messages):
        return _text(messages)
    return "\n\n".join(f"{_text(each.get('role'))}: {_text(each.get('content'))}" for each in messages)


def _usage(data: dict[str, Any]) -> str:
    if not data.get("requests"):
        return ""
    tokens = sum(data.get("tokens", {}).get(name, 0) for name in ("prompt", "completion"))
    parts = [_text(data.get("served_model")), counted(tokens, "token") if tokens else ""]
    return ", ".join([*filter(None, parts), f"{data.get('latency_s', 0):.2f} s"])
