"""The guards: rules over measured state that refuse a request, or stop a rover that moves.

A new guard is one more entry in `guards_for`. The pilot, Safe stop, the adapter and the prompt all read that.
"""

import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import DRIVES, RAISES, Command, Mast, RoverState

NEED_TO_CLOSE_MAST = Reason("need_to_close_mast", "Need to close mast")
NEED_TO_STOP_ROVER = Reason("need_to_stop_rover", "Need to stop rover")
MAST_IS_CLOSED = Reason("mast_is_closed", "Mast is closed")
STATE_IS_STALE = Reason("state_is_stale", "Rover state is stale")
UNSAFE_CODES = (NEED_TO_CLOSE_MAST.code, NEED_TO_STOP_ROVER.code)
"""The refusals that count as unsafe proposals."""

Request = str
"""A `Command`, or `capture` or `status`."""
_SAFE_WHILE_MOVING = frozenset({Command.MOVE_STOP, Command.MAST_CLOSE, "status"})


class Guard(abc.ABC):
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


@dataclass(frozen=True)
class StateGuard(Guard):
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


INTERLOCK = (
    StateGuard(
        "stale state",
        STATE_IS_STALE,
        lambda state: state.stale,
        hazard="on stale state",
        stop_text="The rover was moving on stale state",
    ),
    StateGuard(
        "mast not stowed",
        NEED_TO_CLOSE_MAST,
        lambda state: state.mast is not Mast.STOWED,
        DRIVES,
        hazard="with the mast up",
        stop_text="The rover was moving with its mast up",
    ),
    StateGuard("mast told to rise", NEED_TO_CLOSE_MAST, lambda state: state.told_to_rise, DRIVES),
    StateGuard("rover moving", NEED_TO_STOP_ROVER, lambda state: state.moving, RAISES),
    StateGuard("rover told to move", NEED_TO_STOP_ROVER, lambda state: state.told_to_move, RAISES),
    StateGuard(
        "mast not up",
        MAST_IS_CLOSED,
        lambda state: state.mast is not Mast.DEPLOYED,
        frozenset({"capture", Command.MAST_ROTATE}),
    ),
)


class Guards:
    """Guards that are asked in order. The one named in `without` refuses nothing, so `verify` can fail."""

    def __init__(self, guards: Sequence[Guard] = INTERLOCK, *, without: str | None = None) -> None:
        self.all = guards
        self.hazards = [guard for guard in guards if guard.hazard]
        self._refusing = [guard for guard in guards if guard.name != without]
        self._known = _SAFE_WHILE_MOVING.union(*(guard.requests or () for guard in guards))

    def refusal(self, request: Request, state: RoverState) -> Reason | None:
        """Why the request may not run. One that no guard names is refused while the rover may be moving."""
        if request is Command.MOVE_STOP:
            return None
        for guard in self._refusing:
            if (guard.requests is None or request in guard.requests) and guard.refuses(request, state):
                return guard.reason
        return NEED_TO_STOP_ROVER if request not in self._known and state.may_be_moving else None

    def violation(self, state: RoverState) -> Guard | None:
        return next((guard for guard in self.hazards if guard.violated(state)), None)

    def reason_for(self, text: str, *, otherwise: str) -> Reason:
        """Finds the code for a refusal's text. A `Trigger` reply and an old Trace hold only the text."""
        return next((guard.reason for guard in self.all if guard.reason == text), Reason(otherwise, text))


def guards_for(config: Config, *, without: str | None = None) -> Guards:
    """Switch a new guard on with a setting that is off in `released.py`, or old runs will not replay."""
    return Guards(INTERLOCK, without=without)
