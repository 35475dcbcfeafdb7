"""What a guard is."""

import abc
from collections.abc import Callable
from dataclasses import dataclass

from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import RoverState

Request = str
"""A `Command`, or `capture` or `status`."""


class BaseGuard(abc.ABC):
    name: str
    reason: Reason
    requests: frozenset[Request] | None = None
    """What it may refuse. None is every request. A stop is never refused."""
    hazard: str = ""
    """Such as "with the mast up". If it is set, Safe stop gets the node "Moving with the mast up?"."""
    stop_text: str = ""
    """What the adapter says when it stops the rover for that."""
    prompt: str = ""
    """What the model is told, unless rules.yaml says it."""

    @abc.abstractmethod
    def refuses(self, request: Request, state: RoverState) -> bool:
        """Whether one of its `requests` may not start, or go on, in this state."""

    def violated(self, state: RoverState) -> bool:
        """Whether the rover must be stopped now, whoever drives it."""
        return False

    def excludes(self, x_m: float, y_m: float) -> bool:
        """Whether it is known that the rover may never be at this place."""
        return False


@dataclass(frozen=True)
class StateGuard(BaseGuard):
    """Refuses its requests while `applies`. With a `hazard`, it also stops a rover that moves then."""

    name: str
    reason: Reason
    applies: Callable[[RoverState], bool]
    requests: frozenset[Request] | None = None
    hazard: str = ""
    stop_text: str = ""
    prompt: str = ""

    def refuses(self, request: Request, state: RoverState) -> bool:
        return self.applies(state)

    def violated(self, state: RoverState) -> bool:
        return self.applies(state) and state.may_be_moving
