"""What a planner is shown, and what it hands back."""

import abc
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from curiosity_bt.behaviors.context import Capture
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.trees.goals import Goal
from curiosity_bt.trees.parameters import Params


@dataclass(frozen=True, kw_only=True)
class Step:
    """An earlier decision and how it ended."""

    number: int
    subtree: str
    title: str
    hypothesis: str
    ok: bool
    result: str
    notes: tuple[str, ...] = ()
    """What the sanitizer or the operator changed."""


@dataclass(frozen=True, kw_only=True)
class Carryover:
    """What one mission leaves to the next on the same rover."""

    last_score: float | None = None
    last_error: str | None = None
    earlier: tuple[str, ...] = ()
    """A line on each of the last few goals."""
    turn_radius_m: float | None = None


@dataclass(frozen=True, kw_only=True)
class Briefing:
    """All that any planner may know. It holds nothing of the light model or the scenario."""

    goal: Goal
    number: int
    state: RoverState
    origin: tuple[float, float]
    cost_so_far: float = 0.0
    steps: tuple[Step, ...] = ()
    captures: tuple[Capture, ...] = ()
    earlier: tuple[str, ...] = ()
    turn_radius_m: float | None = None
    """As measured, once the rover has turned."""


@dataclass(frozen=True, kw_only=True)
class Decision:
    subtree: str
    params: Params = field(default_factory=dict)
    observation: str = ""
    hypothesis: str = ""
    thought: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    """For DECIDE's data: the prompt, the raw reply, tokens, latency and the sanitizer's changes."""


@dataclass(frozen=True, kw_only=True)
class Setback:
    """A request or a reply that came to nothing. Unless the planner will retry, the mission fails."""

    reason: str
    retry: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)


class Planner(Protocol):
    """Makes the decisions of one mission. Its methods are called on the tick thread."""

    @property
    def card(self) -> Mapping[str, Any]:
        """For START's data: `planner`, and where they apply `model`, `note` and `prompt`."""

    def ask(self, briefing: Briefing) -> None:
        """Starts on the next decision, and returns at once."""

    def poll(self, tick: int) -> Decision | Setback | None:
        """The next thing that the planner has to say, if any. It returns at once."""

    def wait(self, timeout_s: float) -> None:
        """Blocks while a model is thinking, for at most this long. Only called between ticks."""

    def cancel(self) -> Mapping[str, Any] | None:
        """Gives up the decision under way, and drops a late reply. Returns any usage that was not told."""


class InstantPlanner(abc.ABC):
    """A planner that decides within the tick."""

    def __init__(self, name: str) -> None:
        self.card: Mapping[str, Any] = {"planner": name}
        self._answer: Decision | Setback | None = None

    @abc.abstractmethod
    def decide(self, briefing: Briefing) -> Decision | Setback: ...

    def ask(self, briefing: Briefing) -> None:
        self._answer = self.decide(briefing)

    def poll(self, tick: int) -> Decision | Setback | None:
        answer, self._answer = self._answer, None
        return answer

    def wait(self, timeout_s: float) -> None:
        return

    def cancel(self) -> None:
        self._answer = None
