"""What a guard is."""

import abc
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import DRIVES, RAISES, Command, PartCommand, RoverState

if TYPE_CHECKING:
    from curiosity_bt.world.zones import Zone

Request = str
"""A command, or `capture` or `status`."""
CODE = "guard"
"""The code of a refusal by a user's guard."""
SIDES: dict[Request, int] = {Command.TURN_LEFT: 1, Command.TURN_RIGHT: -1}
REQUESTS: dict[str, frozenset[Request]] = {
    "drive": DRIVES,
    "capture": frozenset({"capture"}),
    "mast": RAISES | {Command.MAST_CLOSE},
}
"""What a guard may be for. Any other action is the name of a part."""


def target_of(request: Request) -> tuple[str, str] | None:
    """The part that a request moves, and the pose in which that ends."""
    if isinstance(request, PartCommand):
        return request.part, request.pose
    return ("mast", "deployed" if request in RAISES else "stowed") if request in REQUESTS["mast"] else None


class BaseGuard(abc.ABC):
    name: str
    reason: Reason
    requests: frozenset[Request] | None = None
    """What it may refuse. None is every request but a stop. A part's name stands for its commands."""
    hazard: str = ""
    """Such as "with the mast up". If it is set, Safe stop gets the node "Moving with the mast up?"."""
    stop_text: str = ""
    """What the adapter says when it stops the rover for that."""
    prompt: str = ""
    """What the model is told, unless rules.yaml says it."""
    zone: "Zone | None" = None
    """What routes must go round, or stay in."""

    def covers(self, request: Request) -> bool:
        subject = request.part if isinstance(request, PartCommand) else request
        return self.requests is None or subject in self.requests

    @abc.abstractmethod
    def refuses(self, request: Request, state: RoverState) -> bool:
        """Whether one of its `requests` may not start, or go on, in this state."""

    def violated(self, state: RoverState) -> bool:
        """Whether the rover must be stopped now, whoever drives it."""
        return False

    def clearance_m(self, x_m: float, y_m: float) -> float:
        """How far from its edge the rover would be at this place. It is negative where that is forbidden."""
        return self.zone.clearance_m(x_m, y_m) if self.zone else math.inf

    def reason_in(self, text: str) -> Reason | None:
        """The reason that this text stands for, if it is one of this guard's."""
        return self.reason if text == self.reason else None


class NamedGuard(BaseGuard):
    """A user's guard. Its `reason` is that of its latest refusal."""

    def __init__(self, name: str, *, reason: str, prompt: str, actions: Sequence[str]) -> None:
        self.name, self.prompt = name, prompt
        self.requests = frozenset[Request]().union(*(REQUESTS.get(action, {action}) for action in actions))
        self.hazard = f"against the guard {name}" if "drive" in actions else ""
        self.reason = self._usual = self._reason(reason)

    def violated(self, state: RoverState) -> bool:
        return bool(self.hazard) and state.drive is not None and self.refuses(state.drive, state)

    def reason_in(self, text: str) -> Reason | None:
        openings = (f"{self._usual} (", f"Guard {self.name}: ", f"Guard {self.name} raised ")
        return self._reason(text) if text == self._usual or text.startswith(openings) else None

    def _reason(self, text: str) -> Reason:
        reason = Reason(CODE, text)
        reason.guard = self.name
        return reason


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
