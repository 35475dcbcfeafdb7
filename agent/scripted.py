"""A planner that makes given choices: an operator's own, or those of a check."""

from collections.abc import Mapping, Sequence
from typing import Any

from curiosity_bt.trees.planner import Briefing, Decision, InstantPlanner, Planner, Setback


class ScriptedPlanner(InstantPlanner):
    """Makes the choices in order, and then finishes: `done` if the last one worked, else `give_up`."""

    def __init__(self, decisions: Sequence[Decision], *, name: str = "scripted") -> None:
        super().__init__(name)
        self._decisions = decisions

    def decide(self, briefing: Briefing) -> Decision:
        if briefing.number <= len(self._decisions):
            return self._decisions[briefing.number - 1]
        last = briefing.steps[-1] if briefing.steps else None
        outcome = "done" if last is None or last.ok else "give_up"
        params = {"outcome": outcome, "answer": last.result if last else ""}
        return Decision(subtree="finish", params=params, hypothesis="No choice is left to make.")


class Interjection:
    """Makes one given choice, and leaves the rest to another planner."""

    def __init__(self, decision: Decision, planner: Planner) -> None:
        self.card = planner.card
        self._decision: Decision | None = decision
        self._planner = planner

    def ask(self, briefing: Briefing) -> None:
        if self._decision is None:
            self._planner.ask(briefing)

    def poll(self, tick: int) -> Decision | Setback | None:
        decision, self._decision = self._decision, None
        return decision or self._planner.poll(tick)

    def wait(self, timeout_s: float) -> None:
        self._planner.wait(timeout_s)

    def cancel(self) -> Mapping[str, Any] | None:
        return self._planner.cancel()
