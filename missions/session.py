"""A series of missions on one rover, as the console runs them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.manual import parse_choice
from curiosity_bt.tracing.writer import Listener
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.goals import GoalKind
from curiosity_bt.trees.planner import Planner


@dataclass(frozen=True, kw_only=True)
class Request:
    """What an operator asks for: a goal for the planner, or one subtree of their own choice."""

    goal: str | None = None
    kind: GoalKind | None = None
    choice: str | None = None
    """`SUBTREE KEY=VALUE ...`, which runs through the same tree and interlock, with no model."""

    @classmethod
    def of_choice(cls, line: str) -> "Request":
        return cls(goal=f"run {line}", kind="free", choice=line)

    def planner(self, usual: str) -> str | Callable[[Config, Catalogue], Planner]:
        """What `make_orders` takes as its planner."""
        if (line := self.choice) is None:
            return usual
        return lambda _, catalogue: ScriptedPlanner([parse_choice(line, catalogue)], name="operator")


class Session(Protocol):
    def run(
        self, request: Request, *, listener: Listener, approver: Approver, interrupted: Callable[[], bool]
    ) -> str | None:
        """Runs a mission to its end, and returns its run folder. Raises `InputError` if it cannot start.

        `listener`, `approver` and `interrupted` are called on the caller's thread. The approver is asked
        only if the session wants approval. `interrupted` is asked ten times a second, to abort the mission.
        """

    def stop(self) -> str:
        """Stops the rover and any mission, whoever started it. Returns what happened."""

    def close(self) -> None: ...
