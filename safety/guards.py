"""The guards: rules over measured state that refuse a request, or stop a rover that moves.

A new guard is one more entry in `guards_for`. The pilot, Safe stop, the adapter and the prompt all read that.
"""

from collections.abc import Collection, Iterator, Sequence

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import DRIVES, RAISES, Command, Mast, PartCommand, RoverState, commands_of
from curiosity_bt.safety.guard import CODE, BaseGuard, Request, StateGuard
from curiosity_bt.safety.own_guards import Guard, own_guards

NEED_TO_CLOSE_MAST = Reason("need_to_close_mast", "Need to close mast")
NEED_TO_STOP_ROVER = Reason("need_to_stop_rover", "Need to stop rover")
MAST_IS_CLOSED = Reason("mast_is_closed", "Mast is closed")
STATE_IS_STALE = Reason("state_is_stale", "Rover state is stale")
NOT_SUPPORTED = Reason("not_supported", "This robot cannot do that")
_MAY_MOVE = "_may_move"

SECRET = "secret"
"""The scope of guards that a planner must not learn of. They refuse, but no route goes by them."""

_SAFE_WHILE_MOVING: frozenset[Request] = frozenset(
    {*DRIVES, Command.MOVE_STOP, Command.MAST_CLOSE, "status", "capture"}
)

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


def is_unsafe(code: str | None) -> bool:
    """Whether a refusal counts as an unsafe proposal."""
    return code in (NEED_TO_CLOSE_MAST.code, NEED_TO_STOP_ROVER.code, CODE) or str(code).endswith(_MAY_MOVE)


def _may_move(part: str) -> Reason:
    return Reason(f"{part}{_MAY_MOVE}", f"Need to finish moving the {part}")


def _interlock_of(parts: Collection[str]) -> Iterator[StateGuard]:
    """The base and the parts never move together."""

    def rests(part: str) -> StateGuard:
        return StateGuard(f"{part} may move", _may_move(part), lambda state: state.may_move(part), DRIVES)

    yield from map(rests, parts)
    if parts:
        yield StateGuard(
            "rover may move", NEED_TO_STOP_ROVER, lambda state: state.may_be_moving, frozenset(parts)
        )


class Guards:
    """Guards that are asked in order. The one named in `without` refuses nothing, so `verify` can fail."""

    def __init__(self, guards: Sequence[BaseGuard] = INTERLOCK, *, without: str | None = None) -> None:
        self.all = guards
        self.hazards = [
            guard for guard in guards if guard.hazard and not (guard.name == without and guard.reason.guard)
        ]
        self.scoped: dict[str, Sequence[BaseGuard]] = {}
        """Those of the present mission alone, by who has set them. They are asked after the others."""
        self._refusing = [guard for guard in guards if guard.name != without]
        self._asked: dict[Request, list[BaseGuard]] = {}  # Those that may refuse each request.
        self._known = _SAFE_WHILE_MOVING.union(*(guard.requests or () for guard in guards))

    def refusal(self, request: Request, state: RoverState, *, openly: bool = False) -> Reason | None:
        """Why the request may not run. One that no guard names is refused while the rover may be moving."""
        if request is Command.MOVE_STOP:
            return None
        if request is Command.NAVIGATE:  # The measured motion counts. Rest is like a turn in place.
            request = state.drive or Command.TURN_LEFT
        if (asked := self._asked.get(request)) is None:
            asked = self._asked[request] = [g for g in self._refusing if g.covers(request)]
        scoped = (each for each in self._of_the_mission(openly=openly) if each.covers(request))
        for guard in (*asked, *scoped):
            if guard.refuses(request, state):
                return guard.reason
        is_known = request in self._known or isinstance(request, PartCommand)
        return NEED_TO_STOP_ROVER if not is_known and state.may_be_moving else None

    def violation(self, state: RoverState) -> BaseGuard | None:
        return next(
            (guard for guard in self.hazards if guard.violated(state)), None
        ) or self.scoped_violation(state)

    def scoped_violation(self, state: RoverState) -> BaseGuard | None:
        return next(
            (guard for guard in self._of_the_mission() if guard.hazard and guard.violated(state)), None
        )

    @property
    def in_force(self) -> list[BaseGuard]:
        return [*self._refusing, *self._of_the_mission(openly=True)]

    def _of_the_mission(self, *, openly: bool = False) -> Iterator[BaseGuard]:
        yield from (guard for scope, guards in self.scoped.items() if scope != SECRET for guard in guards)
        yield from () if openly else self.scoped.get(SECRET, ())

    def reason_to_stop(self, state: RoverState) -> str | None:
        """For the adapter, which has no leaf that asks again on each tick whether a drive may go on."""
        if guard := self.violation(state):
            return guard.stop_text or guard.reason
        return next((_may_move(part) for part in state.parts if state.drive and state.may_move(part)), None)

    def reason_for(self, text: str, *, otherwise: str) -> Reason:
        """Finds the code for a refusal's text. A `Trigger` reply and an old Trace hold only the text."""
        return next(filter(None, (guard.reason_in(text) for guard in self.all)), Reason(otherwise, text))


def guards_for(config: Config, own: Sequence[Guard] = (), *, without: str | None = None) -> Guards:
    """The built-in guards that this robot needs, and then the user's."""
    robot = config.robot
    lacking = frozenset(Command).difference(commands_of(robot))
    guards = [
        StateGuard("no such command", NOT_SUPPORTED, lambda _: True, lacking),
        *(INTERLOCK if robot.has_mast else INTERLOCK[:1]),
        *_interlock_of(robot.fitted),
        *own_guards(config, own),
    ]
    return Guards(guards, without=without)
