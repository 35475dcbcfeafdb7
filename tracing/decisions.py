"""A run's decisions and their steps. Every view that speaks of them reads this model."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import (
    Choice,
    Observation,
    Outline,
    Start,
    State,
    StepMark,
    Summary,
    Usage,
    payload_of,
    tick_of,
)
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.story import result_text

_MOST_POINTS = 400
_POINT_SPACING_M = 0.1


@dataclass
class RecordedStep:
    """One step. A plan that fails at a condition or at its budget has one that is only a RESULT."""

    first: Event
    """The DECIDE or the OBSERVE with which it began, or else its RESULT."""
    params: dict[str, Any]
    cost: float
    result: Event | None = None
    state: State | None = None
    """As it ended, unless that was stale."""

    @property
    def mark(self) -> StepMark:
        return StepMark.of(self.first)


@dataclass
class RecordedDecision:
    """One decision. It begins when the planner is asked, so it may lack a choice as well as a result."""

    number: int
    tick: int
    events: list[Event] = field(default_factory=list)
    """All but its ticks."""
    observation: str = ""
    hypothesis: Event | None = None
    choice: Event | None = None
    verdict: str = ""
    """The operator's, if it needed approval."""
    title: str = ""
    """Of what ran, which an edit may have changed. So is `plan`."""
    plan: str | None = None
    steps: list[RecordedStep] = field(default_factory=list)
    cost: float = 0.0

    @property
    def usages(self) -> Iterator[tuple[Event, Usage]]:
        return ((event, usage) for event in self.events if (usage := usage_of(event)))

    def add(self, event: Event) -> None:
        self.events.append(event)
        if event.kind == "HYPOTHESIZE":
            self.hypothesis = event
        elif event.kind == "DECIDE":
            self.choice, self.title, self.plan = event, event.message, Choice.of(event).plan
            if event.tool_name != "plan":
                self._begin(event)
        elif event.kind == "RESULT":
            if not self.steps or self.steps[-1].result or self.steps[-1].first.tool_name != event.tool_name:
                self._begin(event)
            self.steps[-1].result = event
        elif event.kind == "OBSERVE":
            self._observe(event, Observation.of(event))
        if event.cost and event.kind != "SUMMARY":
            self.cost = round(self.cost + event.cost, 2)
            for step in self.steps[-1:]:
                step.cost = round(step.cost + event.cost, 2)

    def _begin(self, event: Event) -> None:
        self.steps.append(RecordedStep(event, event.data.get("params", {}), 0.0))

    def _observe(self, event: Event, seen: Observation) -> None:
        if event.actor == "planner":
            self.observation = event.message
        elif seen.step is not None:
            self._begin(event)
        elif seen.approval:
            self.verdict, self.title = seen.approval.verdict, seen.title or self.title
            self.plan = seen.plan or self.plan
            if seen.params and self.steps:
                self.steps[-1].params = seen.params


def usage_of(event: Event) -> Usage | None:
    """What the event tells of requests to a model, if it does."""
    usage = payload_of(event)
    return (
        usage
        if isinstance(usage, Usage) and (usage.requests or getattr(usage, "reply", None) is not None)
        else None
    )


def decisions_of(events: Iterable[Event]) -> list[RecordedDecision]:
    """In order. An event with no decision's number, such as a late fault, goes with the latest."""
    decisions: list[RecordedDecision] = []
    state: State | None = None
    ended: list[RecordedStep] = []  # A tick's line follows its results, and holds their state.
    for event in events:
        if event.decision is not None and (not decisions or decisions[-1].number != event.decision):
            decisions.append(RecordedDecision(event.decision, event.tick))
        if now := tick_of(event).get("state"):
            state = None if now.get("stale") else now
        if event.kind != "TICK" and decisions:
            decisions[-1].add(event)
            ended += decisions[-1].steps[-1:] if event.kind == "RESULT" else []
        ended = [step for step in ended if step.result and step.result.tick == event.tick]
        for step in ended:
            step.state = state or step.state
    return decisions


def outline_of(run: Run) -> Outline:
    """What a fork records of its parent."""
    legs: dict[object, list[tuple[float, float]]] = {}  # A jump of the pose begins a new one.
    for event in run.events:
        if (state := tick_of(event).get("state")) and not state.get("stale"):
            leg, place = legs.setdefault(str(state.get("jumps")), []), (state["x"], state["y"])
            leg += [place] if not leg or math.dist(leg[-1], place) >= _POINT_SPACING_M else []
    stride = sum(map(len, legs.values())) // _MOST_POINTS + 1
    return Outline(
        planner=Start.of(run.start).planner_label,
        outcome="unchecked" if run.summary and Summary.of(run.summary).is_unchecked_claim else run.outcome,
        totals=run.totals,
        decisions=[(each.title, _results(each)) for each in decisions_of(run.events) if each.choice],
        path=[each for leg in legs.values() for each in (None, *leg[:-1:stride], leg[-1])][1:],
    )


def _results(decision: RecordedDecision) -> str:
    texts = [text for step in decision.steps if step.result and (text := result_text(step.result))]
    return " → ".join(texts if len(texts) <= 8 else [*texts[:3], f"({len(texts) - 6} more)", *texts[-3:]])
