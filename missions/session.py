"""A series of missions on one rover, as the console runs them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from curiosity_bt.agent.external import ExternalPlanner
from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.planner import Planner
from curiosity_bt.agent.registry import Named
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.behaviors.readings import places_of
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.goals import OperatorsPlan
from curiosity_bt.missions.operator.manual import parse_choice
from curiosity_bt.missions.operator.steering import Steering
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.missions.spec import MissionSpec, make_spec
from curiosity_bt.tracing.payloads import Carryover
from curiosity_bt.tracing.writer import Sink
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.builtin import ARM
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.compiler import compile_choice
from curiosity_bt.trees.parameters import Call


@dataclass(frozen=True, kw_only=True)
class MissionRequest:
    """What an operator asks for: a goal for the planner, or one subtree of their own choice."""

    goal: str | None = None
    kind: str | None = None
    require: tuple[str, ...] = ()
    choice: str | None = None
    """`SUBTREE KEY=VALUE ...`, which runs through the same tree and interlock, with no model."""
    plan: str | None = None
    """The text of the operator's own plan, which runs with no model too."""
    planner: ExternalPlanner | None = None
    """One that takes the place of the session's own, for this mission."""

    @classmethod
    def of_choice(cls, line: str) -> "MissionRequest":
        return cls(goal=f"run {line}", choice=line)

    @property
    def is_by_hand(self) -> bool:
        """Whether the operator has chosen its steps, so that no planner is asked."""
        return self.choice is not None or self.plan is not None


@dataclass(kw_only=True)
class Series:
    """What stays the same, and what is carried over, from one mission to the next on one rover."""

    source: ConfigSource
    config: Config
    planner: Named
    endpoint: Endpoint
    seed: int
    carryover: Carryover = field(default_factory=Carryover)

    def __post_init__(self) -> None:
        self.endpoint = self.endpoint.hiding(self.config.llm)

    def spec_for(self, request: MissionRequest, *, has_arm: bool = True, **details: str) -> MissionSpec:
        """Rules and prompts are read anew each time. Raises `InputError`."""

        def given(_: Config, catalogue: Catalogue) -> Planner:
            if request.planner:
                return request.planner
            choice = parse_choice(self.endpoint.scrub(request.choice or ""), catalogue)
            compile_choice(Call(choice.subtree, choice.params), catalogue, places_of(config, self.carryover))
            return ScriptedPlanner([choice], name="operator")

        if request.kind == OperatorsPlan.kind and request.plan is None and not request.choice:
            raise InputError("A goal of the kind 'plan' needs a plan.")
        config = self.source.with_fresh_wording(self.config)
        if not has_arm:  # A user's own subtrees of those names stay.
            own = load_catalogue(config).own
            exclude = (*config.agent.exclude, *(name for name in ARM if name not in own))
            config = config.model_copy(update={"agent": config.agent.model_copy(update={"exclude": exclude})})
        return make_spec(
            request.goal,
            config,
            kind=OperatorsPlan.kind if request.choice else request.kind,
            plan=request.plan,
            require=request.require or None,
            planner=self.planner if request.choice is None and request.planner is None else given,
            endpoint=self.endpoint,
            seed=self.seed,
            carryover=self.carryover,
            details=details,
        )


class Session(Protocol):
    def run(
        self,
        request: MissionRequest,
        *,
        sink: Sink,
        approver: Approver,
        interrupted: Callable[[], bool],
        steering: Steering = tuple,
    ) -> str | None:
        """Runs a mission to its end, and returns its run folder. Raises `InputError` if it cannot start.

        All that it is given is called on the caller's thread. The approver is asked only if the session
        wants approval. `interrupted`, which aborts the mission, and `steering` are asked before each tick.
        """

    def stop(self) -> str:
        """Stops the rover and any mission, whoever started it. Returns what happened."""

    def state(self) -> Mapping[str, Any] | None:
        """The rover's state between missions, as the Trace would hold it. None if it cannot be had."""

    def picture(self, name: str) -> bytes | None:
        """A picture that the Trace of the present or last mission names, if that has an external planner."""

    def close(self) -> None: ...
