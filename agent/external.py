"""A planner whose decisions come from another program, such as an MCP client."""

import queue
from typing import Any

from pydantic import BaseModel, ConfigDict

from curiosity_bt.agent.planner import CANCELLED, Briefing, Decision, Planner, PlannerError

_CANCEL_POLL_S = 0.05


class ExternalPlanner(Planner):
    """Any thread may put a decision on `decisions`. Each is taken when the mission next asks."""

    is_external = True

    def __init__(self, name: str = "mcp") -> None:
        self.info = {"planner": name}
        self.decisions: queue.SimpleQueue[Decision] = queue.SimpleQueue()

    def decide(self, briefing: Briefing) -> Decision:
        while not briefing.channel.cancelled.is_set():
            try:
                return self.decisions.get(timeout=_CANCEL_POLL_S)
            except queue.Empty:
                continue
        raise PlannerError(CANCELLED)


class ExternalWord(BaseModel):
    """A decision on ROS, as JSON.

    It is repeated all through the mission, which shows that the planner is alive.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    goal_id: str
    number: int = 0
    """That of the latest decision, from 1. Each number is taken once."""
    subtree: str = ""
    params: dict[str, Any] = {}
    plan: str | None = None
    """The text of a plan, in place of `subtree` and `params`."""
    hypothesis: str = ""
