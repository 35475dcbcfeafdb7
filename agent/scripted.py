"""A planner that makes given choices: an operator's own, or those of a check."""

from collections.abc import Sequence

from curiosity_bt.agent.planner import Briefing, Decision, Planner


class ScriptedPlanner(Planner):
    """Makes the choices in order, and then finishes: `done` if the last one worked, else `give_up`."""

    is_instant = True

    def __init__(self, decisions: Sequence[Decision], *, name: str = "scripted") -> None:
        self.info = {"planner": name}
        self._decisions = decisions

    def decide(self, briefing: Briefing) -> Decision:
        if briefing.number <= len(self._decisions):
            return self._decisions[briefing.number - 1]
        last = briefing.steps[-1] if briefing.steps else None
        outcome = "done" if last is None or last.ok else "give_up"
        params = {"outcome": outcome, "answer": last.text if last else ""}
        return Decision(subtree="finish", params=params, hypothesis="No choice is left to make.")
