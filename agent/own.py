"""A user's own planner, behind the checks that it cannot be trusted to make."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from curiosity_bt.agent.fingerprint import fingerprint_of
from curiosity_bt.agent.planner import Briefing, Decision, Planner
from curiosity_bt.behaviors.checks import CHECKS, Check, parse_checks
from curiosity_bt.common.errors import InputError, describe
from curiosity_bt.common.own_code import fingerprint, named_in
from curiosity_bt.trees.parameters import Call

_LONGEST_TEXT = 2000


class OwnPlanner(Planner):
    """Takes `FILE.py:Class`, `MODULE:Class`, a class or an instance. Raises `InputError`."""

    def __init__(
        self, given: object, *, taken: tuple[str, ...], checks: Mapping[str, type[Check]] = CHECKS
    ) -> None:
        own = named_in(given, what="planner") if isinstance(given, str) else given
        if isinstance(own, type) and issubclass(own, Planner):
            try:
                own = own()
            except (Exception, SystemExit) as error:
                raise InputError(f"planner: making it raised {describe(error)}") from error
        if not isinstance(own, Planner):
            raise InputError(f"planner: {given!r:.80} is not a subclass of curiosity_bt.api.Planner.")
        self._own, self._given, self._checks = own, given, checks
        self.is_instant = bool(own.is_instant)
        name = str(own.info.get("planner") or type(own).__name__)
        self.info = {"planner": f"{name} (own)" if name in taken else name, "own_planner": True}

    def decide(self, briefing: Briefing) -> Decision:
        """Like a model, it is not shown a scenario's checks."""
        decision = self._own.decide(briefing if briefing.tells_checks else replace(briefing, checks=()))
        if not isinstance(decision, Decision):
            raise TypeError(f"decide must return a Decision, and not {decision!r:.60}")
        subtree, params = Call("", {})
        then: list[Call] = []
        if decision.plan is None:
            (subtree, params), *then = _calls(decision)
        elif not isinstance(decision.plan, str):
            raise TypeError(f"a Decision's plan must be text, and not {decision.plan!r:.60}")
        elif decision.subtree or decision.params or decision.then:
            raise TypeError("a Decision with a plan takes no subtree, params or then")
        return Decision(
            subtree=subtree,
            params=params,
            plan=decision.plan,
            then=tuple(then),
            require=tuple(map(str, parse_checks(decision.require, self._checks))),
            observation=str(decision.observation)[:_LONGEST_TEXT],
            hypothesis=str(decision.hypothesis)[:_LONGEST_TEXT],
        )

    def fingerprint(self) -> str:
        """Changes with its code, and with the attributes of an instance that was given."""
        if not isinstance(self._given, str):
            return fingerprint_of(self._given)
        module, _, name = self._given.rpartition(":")
        return f"{name} {fingerprint(module)}"

    @property
    def origin(self) -> str:
        """Its file, or the plain attributes of an instance. It tells two of one name apart for a reader."""
        if isinstance(self._given, str | type):
            return self._given if isinstance(self._given, str) else ""
        values = getattr(self._given, "__dict__", {}).items()
        # Text is left out, since it may be a key.
        return (
            f"{', '.join(f'{name}={value}' for name, value in values if isinstance(value, int | float)):.200}"
        )


def _calls(decision: Decision) -> list[Call]:
    if not isinstance(decision.then, Iterable) or isinstance(decision.then, str | Mapping):
        raise TypeError(f"a Decision's then must be a list of steps, and not {decision.then!r:.60}")
    return [_call(step) for step in (decision, *decision.then)]


def _call(step: Any) -> Call:
    """With plain values, as the Trace must hold them. NumPy's numbers become Python's."""
    match (step.subtree, step.params) if isinstance(step, Decision) else step:
        case (str() as subtree, Mapping() as params) if subtree:
            return Call(str(subtree), json.loads(json.dumps(dict(params), allow_nan=False, default=float)))
        case other:
            raise TypeError(
                f"a Decision needs a plan, or for each step a subtree's name and a dict (found {other!r:.60})"
            )
