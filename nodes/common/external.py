"""The message in which an external planner sends its decisions to the supervisor."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class ExternalWord(BaseModel):
    """As JSON. It is repeated all through the mission, which shows that the planner is alive."""

    model_config = ConfigDict(frozen=True)

    goal_id: str
    number: int = 0
    """That of the latest decision, from 1. Each number is taken once."""
    subtree: str = ""
    params: dict[str, Any] = {}
    hypothesis: str = ""
