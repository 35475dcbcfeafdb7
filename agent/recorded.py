"""Plays back what a planner and an operator said in a recorded run."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.trees.approval import Proposal, Ruling
from curiosity_bt.trees.planner import Briefing, Decision, Planner, Setback

_USAGE = ("requests", "tokens", "latency_s", "spent_usd")  # A replay spends none of it.


class RecordedPlanner:
    """Says each thing at its recorded tick, or at once if not `timed`, until `successor` takes over."""

    def __init__(
        self,
        events: Iterable[Event],
        *,
        card: Mapping[str, Any],
        timed: bool,
        fork_at: int | None = None,
        successor: Planner | None = None,
    ) -> None:
        self.card = card
        self._sayings = deque(_sayings(events))
        self._timed = timed
        self._fork_at = fork_at
        self._successor = successor
        self._live: Planner | None = None

    @property
    def exhausted(self) -> bool:
        return not self._sayings

    def ask(self, briefing: Briefing) -> None:
        if self._successor and self._fork_at and briefing.number >= self._fork_at:
            self._live = self._successor
            self._live.ask(briefing)

    def poll(self, tick: int) -> Decision | Setback | None:
        if self._live:
            return self._live.poll(tick)
        if self._sayings and (not self._timed or self._sayings[0][0] <= tick):
            return self._sayings.popleft()[1]
        return None

    def wait(self, timeout_s: float) -> None:
        if self._live:
            self._live.wait(timeout_s)

    def cancel(self) -> Mapping[str, Any] | None:
        return self._live.cancel() if self._live else None


class RecordedOperator:
    """Gives each recorded ruling to its decision. From `fork_at` on, it accepts what is proposed."""

    def __init__(self, events: Iterable[Event], *, timed: bool, fork_at: int | None = None) -> None:
        self._rulings = {event.decision: event for event in events if "approval" in event.data}
        self._timed = timed
        self._fork_at = fork_at
        self._decision = 0

    def ask(self, proposal: Proposal) -> None:
        self._decision = proposal.decision

    def poll(self, tick: int) -> Ruling | None:
        if self._fork_at and self._decision >= self._fork_at:
            return Ruling(verdict="accept", reason="No operator attends a fork")
        event = self._rulings.get(self._decision)
        if event is None or (self._timed and tick < event.tick):
            return None
        ruling = event.data["approval"]
        return Ruling(verdict=ruling["verdict"], params=ruling["params"], reason=ruling["reason"])

    def wait(self, timeout_s: float) -> None:
        """A recording needs no time to think."""

    def cancel(self) -> None:
        self._decision = 0


def _sayings(events: Iterable[Event]) -> Iterator[tuple[int, Decision | Setback]]:
    observation, hypothesis, thought = "", "", None
    for event in events:
        if event.actor != "planner":
            continue
        details = {name: value for name, value in event.data.items() if name not in _USAGE}
        if event.kind == "OBSERVE":
            observation = event.message
        elif event.kind == "HYPOTHESIZE":
            hypothesis, thought = event.message, event.data.get("thought")
        elif event.kind == "ERROR":
            yield event.tick, Setback(reason=event.message, retry=bool(details.get("retry")), details=details)
        elif event.kind == "DECIDE":
            decision = Decision(
                subtree=event.tool_name or "",
                params=event.data["params"],
                observation=observation,
                hypothesis=hypothesis,
                thought=thought,
                details=details,
            )
            yield event.tick, decision
