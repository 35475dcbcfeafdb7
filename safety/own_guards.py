"""A user's own guards: the zones, signals and parts of guards.yaml, and those written in Python."""

import abc
import math
from collections.abc import Callable, Iterator, Sequence

from curiosity_bt.common.errors import describe
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.guards import GuardRule
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import ARM_POSES, DRIVES, RAISES, TURN_RADIUS_M, Command, RoverState
from curiosity_bt.safety.guard import BaseGuard, Request

CODE = "guard"
REQUESTS: dict[str, frozenset[Request]] = {
    "drive": DRIVES,
    "capture": frozenset({"capture"}),
    "mast": RAISES | {Command.MAST_CLOSE},
    "arm": frozenset(ARM_POSES),
}
_SIDE_MARGIN_M = 0.1
_SAMPLE_M = 0.08
_MOST_SAMPLES = 500
_SAFE_STOP_SHARE = 0.6  # Of the margin. So a leaf is refused before Safe stop has to act.
_TIGHTEST_TURN_M = TURN_RADIUS_M / 2  # A rover that has skidded catches up on a tighter arc.
_SIDES = {Command.TURN_LEFT: 1, Command.TURN_RIGHT: -1}


class Guard(abc.ABC):
    """A rule of your own. Put an instance at the top level of a module that `agent.modules` names."""

    name: str
    reason: str
    """What a refusal says."""
    prompt: str = ""
    """What the model is told. By default, that it may be refused for `reason`."""
    actions: Sequence[str] = ("drive",)
    """What it may refuse, as `for` in guards.yaml."""

    @abc.abstractmethod
    def refuses(self, request: str, state: RoverState) -> bool:
        """Whether the request, such as `move_forward`, may not start or go on. It must return at once."""

    def violated(self, state: RoverState) -> bool:
        """Whether a rover that moves must be stopped. By default, if its present drive is refused."""
        return "drive" in self.actions and state.drive is not None and self.refuses(state.drive.value, state)


class _Named(BaseGuard):
    def __init__(self, name: str, *, reason: str, prompt: str, actions: Sequence[str]) -> None:
        self.name, self.prompt = name, prompt
        self.requests = frozenset[Request]().union(*(REQUESTS[action] for action in actions))
        self.hazard = f"against the guard {name}" if "drive" in actions else ""
        self.reason = self._reason(reason)

    def violated(self, state: RoverState) -> bool:
        return state.drive is not None and self.refuses(state.drive, state)

    def _reason(self, text: str) -> Reason:
        reason = Reason(CODE, text)
        reason.guard = self.name
        return reason


class _Declared(_Named):
    """Bounds a signal, or demands a part's pose."""

    def __init__(self, name: str, rule: GuardRule) -> None:
        reason = (
            rule.reason or f"Guard {name}: {rule.text if not rule.zone else 'the way leads past its edge'}"
        )
        super().__init__(name, reason=reason, prompt=f"{rule.text}.", actions=rule.actions)
        self._rule = rule
        # While the arm may still move, the mast must keep the pose that the arm needs.
        self._holds_the_mast = rule.part == "mast" and "arm" in rule.actions
        self.requests = (self.requests or frozenset()) | (
            REQUESTS["mast"] if self._holds_the_mast else frozenset()
        )

    def refuses(self, request: Request, state: RoverState) -> bool:
        rule = self._rule
        if self._holds_the_mast and request in REQUESTS["mast"]:
            return state.arm_may_move and (request is Command.MAST_CLOSE) != (rule.pose == "stowed")
        if rule.signal:
            value = state.signals.get(rule.signal)
            return value is None or not rule.bounds[0] <= value <= rule.bounds[1]
        if rule.part == "arm":
            return state.arm != rule.pose or state.arm_may_move
        return state.mast.value != rule.pose or state.told_to_rise


class _Zone(_Declared):
    """Refuses a motion whose next stretch comes near the wrong side of the edge, unless it leads away.

    That stretch is the stopping margin, and whatever the rover may have driven since its last pose.
    """

    def __init__(self, name: str, rule: GuardRule, config: Config) -> None:
        super().__init__(name, rule)
        self._margin_m, self._turns_in_place = config.safety.stop_margin_m, config.robot.is_differential
        self._clear = (0.0, 0.0, -math.inf)  # A place and its clearance. Near there, no geometry is needed.
        self._far: RoverState | None = None  # A state that is far from the edge. A tick asks several times.

    def refuses(self, request: Request, state: RoverState) -> bool:
        return state is not self._far and self._leads_in(request, state, self._margin_m)

    def violated(self, state: RoverState) -> bool:
        return state.drive is not None and self._leads_in(
            state.drive, state, _SAFE_STOP_SHARE * self._margin_m
        )

    def excludes(self, x_m: float, y_m: float) -> bool:
        return self._rule.clearance_m(x_m, y_m) < 0

    def _leads_in(self, request: Request, state: RoverState, margin_m: float) -> bool:
        x_m, y_m, clearance_m = self._clear
        room_m = clearance_m - math.hypot(state.x_m - x_m, state.y_m - y_m) - state.unseen_m - _SIDE_MARGIN_M
        if room_m > self._margin_m:
            self._far = state
        if room_m > margin_m:
            return False
        reach_m = margin_m + state.unseen_m
        clearance_m = self._rule.clearance_m(state.x_m, state.y_m)
        self._clear = (state.x_m, state.y_m, clearance_m)
        if clearance_m >= reach_m + _SIDE_MARGIN_M:
            return False
        if request is Command.OWN_DRIVE:  # Its way is not known, so it must stay clear on all sides.
            return True
        if self._turns_in_place and request in _SIDES:
            return False
        least_m = min(_SIDE_MARGIN_M, clearance_m - 1e-3)
        return any(self._rule.clearance_m(*point) < least_m for point in _ahead(request, state, reach_m))


def _ahead(request: Request, state: RoverState, reach_m: float) -> Iterator[tuple[float, float]]:
    """Points on the next stretch. A turn may skid straight on, or take a tight arc."""
    count, sign = (
        min(math.ceil(reach_m / _SAMPLE_M), _MOST_SAMPLES),
        -1 if request is Command.MOVE_BACKWARD else 1,
    )
    side = next((side for command, side in _SIDES.items() if request is command), 0)
    for along_m in (reach_m * index / count for index in range(1, count + 1)):
        for bend_rad in {0.0, side * along_m / _TIGHTEST_TURN_M / 2}:
            angle_rad = state.yaw_rad + bend_rad
            yield (
                state.x_m + sign * along_m * math.cos(angle_rad),
                state.y_m + sign * along_m * math.sin(angle_rad),
            )


class _Python(_Named):
    """If the user's code raises, it refuses, and says why."""

    def __init__(self, own: Guard) -> None:
        prompt = own.prompt or f"It may refuse with: {own.reason}"
        super().__init__(own.name, reason=own.reason, prompt=prompt, actions=own.actions)
        self._own, self._usual = own, self.reason

    def refuses(self, request: Request, state: RoverState) -> bool:
        return self._ask(lambda: self._own.refuses(getattr(request, "value", request), state))

    def violated(self, state: RoverState) -> bool:
        return state.may_be_moving and self._ask(lambda: self._own.violated(state))

    def _ask(self, question: Callable[[], object]) -> bool:
        try:
            answer, self.reason = bool(question()), self._usual
        except (Exception, SystemExit) as error:
            answer, self.reason = True, self._reason(f"Guard {self.name} raised {describe(error):.300}")
        return answer


def own_guards(config: Config, in_python: Sequence[Guard]) -> Iterator[BaseGuard]:
    for name, rule in config.guards.items():
        yield _Zone(name, rule, config) if rule.zone else _Declared(name, rule)
    yield from map(_Python, in_python)
