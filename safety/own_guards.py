"""A user's own guards: the zones, signals and parts of guards.yaml, and those written in Python."""

import abc
from collections.abc import Callable, Iterator, Sequence

from curiosity_bt.common.errors import describe
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.guards import GuardRule, world_of
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.safety.guard import REQUESTS as REQUESTS
from curiosity_bt.safety.guard import BaseGuard, NamedGuard, Request, target_of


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


class _SignalGuard(NamedGuard):
    """Bounds a signal. Its refusal gives the value, or says why there is none."""

    def __init__(self, name: str, rule: GuardRule) -> None:
        reason = rule.reason or f"Guard {name}: {rule.text}"
        super().__init__(name, reason=reason, prompt=f"{rule.text}.", actions=rule.actions)
        self._signal, (self._low, self._high) = rule.signal or "", rule.bounds

    def refuses(self, request: Request, state: RoverState) -> bool:
        signal = self._signal
        if (value := state.signals.get(signal)) is None:
            text = f"Guard {self.name}: the {signal} reading is {state.signal_faults.get(signal, 'missing')}"
        elif not self._low <= value <= self._high:
            text = f"{self._usual} (the {signal} is {state.guarded_signals.get(signal, value):.12g})"
        else:
            return False
        self.reason = self._reason(text)
        return True


class _PartGuard(NamedGuard):
    """Demands a part's pose."""

    def __init__(self, name: str, rule: GuardRule) -> None:
        reason = rule.reason or f"Guard {name}: {rule.text}"
        super().__init__(name, reason=reason, prompt=f"{rule.text}.", actions=rule.actions)
        self._rule = rule
        self._part = part = rule.part or ""
        # While another part may still move, this one must keep the pose that the other needs.
        self._served = [action for action in rule.actions if action not in REQUESTS]
        if self._served:
            self.requests = frozenset(self.requests or ()).union(REQUESTS.get(part, {part}))

    def refuses(self, request: Request, state: RoverState) -> bool:
        part, pose = self._part, self._rule.pose
        if (target := target_of(request)) and target[0] == part:
            return target[1] != pose and any(map(state.may_move, self._served))
        if part == "mast":
            return state.mast.value != pose or state.told_to_rise
        return not (part in state.parts and state.parts[part].rests_in(pose))


class _Python(NamedGuard):
    """If the user's code raises, it refuses, and says why."""

    def __init__(self, own: Guard) -> None:
        prompt = own.prompt or f"It may refuse with: {own.reason}"
        super().__init__(own.name, reason=own.reason, prompt=prompt, actions=own.actions)
        self._own = own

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


def rule_guards(config: Config) -> Iterator[BaseGuard]:
    """Those on signals and parts."""
    for name, rule in config.guards.items():
        if not rule.zone:
            yield (_SignalGuard if rule.signal else _PartGuard)(name, rule)


def own_guards(config: Config, in_python: Sequence[Guard]) -> list[BaseGuard]:
    guards = {guard.name: guard for guard in rule_guards(config)}
    if world := world_of(config.guards, config.robot):
        from curiosity_bt.safety.zone_guard import ZoneGuard  # Only zones need shapely.

        guards.update((name, ZoneGuard(name, zone, config)) for name, zone in world.zones.items())
    return [*(guards[name] for name in config.guards), *map(_Python, in_python)]
