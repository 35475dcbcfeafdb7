"""What a planner is shown, and what it hands back."""

import abc
import queue
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any

from curiosity_bt.behaviors.checks import Verdict
from curiosity_bt.behaviors.context import Capture
from curiosity_bt.plans.printer import plain_steps
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.trees.parameters import Call, Params
from curiosity_bt.trees.step import StepResult
from curiosity_bt.trees.subtree import Subtree
from curiosity_bt.world.places import Places


@dataclass(frozen=True, kw_only=True)
class Decision:
    """One subtree with its parameters, or the text of a plan."""

    subtree: str = ""
    params: Params = field(default_factory=dict)
    plan: str | None = None
    then: tuple[Call, ...] = ()
    """Further subtrees with their parameters. With the first, they are a plan of plain steps."""
    require: tuple[str, ...] = ()
    """The planner's own checks. They count only where the briefing has `may_set_checks`."""
    observation: str = ""
    hypothesis: str = ""
    thought: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """For DECIDE's data: the prompt, the raw reply, tokens, latency and the sanitizer's changes."""
    due_tick: float = 0
    """A replay's answer is held back until this tick."""

    def as_one(self) -> "Decision":
        """With no `then`."""
        plan = plain_steps([(self.subtree, self.params), *self.then]) if self.then else self.plan
        return self if plan is None else replace(self, plan=plan, subtree="", params={}, then=())


CANCELLED = Reason("cancelled", "The decision was cancelled")


@dataclass(eq=False)
class PlannerError(Exception):
    """Raise it from `decide` to fail the mission.

    To report an error and keep trying, put one with `retry=True` on `briefing.channel.answers`.
    """

    reason: Reason
    details: Mapping[str, Any] = field(default_factory=dict)
    retry: bool = False
    due_tick: float = 0


class Channel:
    """Links a planner to its runner for one decision, so a late answer is never taken for the next one."""

    def __init__(self) -> None:
        self.answers: queue.SimpleQueue[Decision | PlannerError] = queue.SimpleQueue()
        self.cancelled = threading.Event()
        self.usage_after: Callable[[int], Mapping[str, Any] | None] = lambda _: None
        """What the requests after the first N have used. The runner asks when it drops the decision."""


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """All that any planner may know. It holds nothing of the light model or the scenario."""

    goal: str
    goal_kind: str
    instruction: str
    """How this kind of goal ends, in words for a model."""
    language: str
    number: int
    state: RoverState
    origin: tuple[float, float]
    subtrees: Mapping[str, Subtree] = field(default_factory=dict)
    """Those that are offered, by name."""
    seed: int = 0
    score_threshold: float = 0.0
    cost_so_far: float = 0.0
    path_m: float = 0.0
    steps: tuple[StepResult, ...] = ()
    forgotten: tuple[str, ...] = ()
    """The titles of the steps before those."""
    last_plan: str = ""
    """The text of the last decision, if that was a plan."""
    places: Places = field(default_factory=lambda: Places({}))
    checks: tuple[Verdict, ...] = ()
    tells_checks: bool = True
    """False for a scenario's checks, which are for a planner that cannot read the goal."""
    may_set_checks: bool = False
    home: tuple[float, float] | None = None
    """Where the rover first stood, if earlier missions have run on it."""
    captures: tuple[Capture, ...] = ()
    hints: tuple[str, ...] = ()
    """What the operator has said during this mission, oldest first."""
    earlier: tuple[str, ...] = ()
    turn_radius_m: float | None = None
    """As measured, once the rover has turned."""
    channel: Channel = field(default_factory=Channel)


class Planner(abc.ABC):
    """Makes the decisions of one mission. `agent/registry.py` gives it a name for `--planner`."""

    info: Mapping[str, Any] = MappingProxyType({})
    """For START's data: `planner`, and where they apply `model`, `note` and `prompt`."""
    is_instant = False
    """Whether it is quick enough to run within the tick. Its runs then depend on nothing but the seed."""

    is_external = False
    """Whether another program decides. It learns from the Trace when it is asked."""

    @abc.abstractmethod
    def decide(self, briefing: Briefing) -> Decision:
        """It may block, unless `is_instant`. Raises `PlannerError`."""
