"""A series of missions on one rover, as the console runs them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from curiosity_bt.agent.planner import Planner
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.manual import parse_choice
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.missions.spec import MissionSpec, make_spec
from curiosity_bt.tracing.payloads import Carryover
from curiosity_bt.tracing.writer import Sink
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.builtin import ARM
from curiosity_bt.trees.catalogue import Catalogue


@dataclass(frozen=True, kw_only=True)
class Request:
    """What an operator asks for: a goal for the planner, or one subtree of their own choice."""

    goal: str | None = None
    kind: str | None = None
    require: tuple[str, ...] = ()
    choice: str | None = None
    """`SUBTREE KEY=VALUE ...`, which runs through the same tree and interlock, with no model."""

    @classmethod
    def of_choice(cls, line: str) -> "Request":
        return cls(goal=f"run {line}", kind="free", choice=line)


@dataclass(kw_only=True)
class Series:
    """What stays the same, and what is carried over, from one mission to the next on one rover."""

    source: ConfigSource
    config: Config
    planner: str
    endpoint: Endpoint
    seed: int
    carryover: Carryover = field(default_factory=Carryover)

    def spec_for(self, request: Request, *, has_arm: bool = True, **details: str) -> MissionSpec:
        """Rules and prompts are read anew each time. Raises `InputError`."""

        def by_hand(_: Config, catalogue: Catalogue) -> Planner:
            return ScriptedPlanner([parse_choice(request.choice or "", catalogue)], name="operator")

        config = self.source.with_fresh_wording(self.config)
        if not has_arm:  # A user's own subtrees of those names stay.
            own = load_catalogue(config).own
            exclude = (*config.agent.exclude, *(name for name in ARM if name not in own))
            config = config.model_copy(update={"agent": config.agent.model_copy(update={"exclude": exclude})})
        return make_spec(
            request.goal,
            config,
            kind=request.kind,
            require=request.require or None,
            planner=self.planner if request.choice is None else by_hand,
            endpoint=self.endpoint,
            seed=self.seed,
            carryover=self.carryover,
            details=details,
        )


class Session(Protocol):
    def run(
        self, request: Request, *, sink: Sink, approver: Approver, interrupted: Callable[[], bool]
    ) -> str | None:
        """Runs a mission to its end, and returns its run folder. Raises `InputError` if it cannot start.

        `sink`, `approver` and `interrupted` are called on the caller's thread. The approver is asked
        only if the session wants approval. `interrupted` is asked ten times a second, to abort the mission.
        """

    def stop(self) -> str:
        """Stops the rover and any mission, whoever started it. Returns what happened."""

    def close(self) -> None: ...
