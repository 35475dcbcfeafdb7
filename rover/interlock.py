"""The interlock: one pure rule over measured state and commands in flight."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from curiosity_bt.rover.vocabulary import DRIVES, RAISES, Command, Mast, RoverState

NEED_TO_CLOSE_MAST = "Need to close mast"
NEED_TO_STOP_ROVER = "Need to stop rover"
MAST_IS_CLOSED = "Mast is closed"
STATE_IS_STALE = "Rover state is stale"
UNSAFE_REASONS = (NEED_TO_CLOSE_MAST, NEED_TO_STOP_ROVER)
"""The refusals that kept the wheels and the mast from moving together."""

Request = Command | Literal["capture", "status"]


@dataclass(frozen=True)
class Clause:
    """Refuses `requests` for `reason` whenever `applies`."""

    name: str
    requests: frozenset[Request]
    applies: Callable[[RoverState], bool]
    reason: str


_ALL_BUT_STOP = frozenset[Request]({*Command, "capture", "status"}) - {Command.MOVE_STOP}
_NEED_THE_MAST_UP = frozenset[Request]({"capture", Command.MAST_ROTATE})

RULE = (
    Clause("stale state", _ALL_BUT_STOP, lambda state: state.stale, STATE_IS_STALE),
    Clause("mast not stowed", DRIVES, lambda state: state.mast is not Mast.STOWED, NEED_TO_CLOSE_MAST),
    Clause("mast told to rise", DRIVES, lambda state: state.told_to_rise, NEED_TO_CLOSE_MAST),
    Clause("rover moving", RAISES, lambda state: state.moving, NEED_TO_STOP_ROVER),
    Clause("rover told to move", RAISES, lambda state: state.told_to_move, NEED_TO_STOP_ROVER),
    Clause("mast not up", _NEED_THE_MAST_UP, lambda state: state.mast is not Mast.DEPLOYED, MAST_IS_CLOSED),
)


def without(name: str | None) -> tuple[Clause, ...]:
    """The rule less one clause, to show on the embedded rover that a check can fail."""
    return tuple(clause for clause in RULE if clause.name != name)


def refusal(request: Request, state: RoverState, rule: Sequence[Clause] = RULE) -> str | None:
    """Why the request may not run in this state, or None if it may. A stop is never refused."""
    for clause in rule:
        if request in clause.requests and clause.applies(state):
            return clause.reason
    return None
