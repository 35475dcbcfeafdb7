"""An operator's say over decisions that drive."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from curiosity_bt.common.errors import InputError
from curiosity_bt.plans.model import Call, Expression, Items, Name, Plan, Value, with_step
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.plans.printer import one_line, plan_text
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import Params

_LONGEST_TITLE = 300


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A single choice is put to the operator as a plan of one step."""

    decision: int
    plan: Plan
    catalogue: Catalogue
    prediction: str = ""
    """What the twin did, in words."""
    checks: Sequence[str] = ()
    """Those that the planner has set itself."""

    @property
    def lines(self) -> list[str]:
        """The plan's text, to show before the question. A single step needs none."""
        return [] if self.plan.is_one_step else self.plan.text.split("\n")

    @property
    def text(self) -> str:
        """What the operator is asked to accept, in one line."""
        text = ("this plan" if self.lines else title_of(self.plan)) + (
            f" ({self.prediction})" if self.prediction else ""
        )
        return f"{text}, with the planner's own checks ({'; '.join(self.checks)})" if self.checks else text

    def edited(self, changes: Params) -> Plan:
        """`2.angle_deg` is a key of the second step. With no number, it is the first step that has the key.

        A value may be text, as it was typed. Raises `InputError`.
        """
        plan = self.plan
        for key, value in changes.items():
            number, _, name = key.rpartition(".")
            steps = [(step, self._arguments(step)) for step in plan.steps]
            if number and number not in map(str, range(1, len(steps) + 1)):
                raise InputError(f"There is no step '{number:.20}'. The last is {len(steps)}.")
            having = (each for each in steps if name in each[1])
            step, arguments = steps[int(number) - 1] if number else next(having, steps[0])
            keywords = {**arguments, name: Value(self._value(step, name, value))}
            plan = Plan(
                with_step(plan.body, step, replace(step, arguments=(), keywords=tuple(keywords.items())))
            )
        return parse_plan(plan_text(plan.body))

    def _arguments(self, step: Call) -> Mapping[str, Expression]:
        if (subtree := self.catalogue.known.get(step.name)) is None:
            raise InputError(f"'{step.name}' is unknown here. Use the supervisor's --config folder.")
        arguments = [each.items if isinstance(each, Items) else each for each in step.arguments]
        is_alone = len(arguments) == 1 and "y_m" not in dict(step.keywords)
        return subtree.named(
            arguments,
            dict(step.keywords),
            is_word=lambda each: (
                isinstance(getattr(each, "value", None), str) or (is_alone and isinstance(each, Name))
            ),
        )

    def _value(self, step: Call, name: str, given: Any) -> Any:
        subtree = self.catalogue.known[step.name]
        for parameter in subtree.parameters_for(self._arguments(step)):
            if parameter.name == name:
                value = parameter.typed(given) if isinstance(given, str) else given
                if parameter.accepts(value):
                    return value
        raise InputError(f"Bad parameters: the form is {subtree.signature}. Write each as KEY=VALUE.")


def title_of(plan: Plan) -> str:
    title = one_line(plan.body)
    return title if len(title) <= _LONGEST_TITLE else f"{title[:_LONGEST_TITLE]}..."


class Approver(Protocol):
    """Its methods are called on the tick thread. Nothing moves while a proposal is open."""

    def ask(self, proposal: Proposal) -> None:
        """Puts the proposal to the operator, and returns at once."""

    def poll(self, tick: int) -> Approval | None:
        """The operator's answer, once there is one. It returns at once."""

    def wait(self, timeout_s: float) -> None:
        """May block while the operator thinks. Only called between ticks, and only on virtual time."""
        return

    def cancel(self) -> None:
        """Withdraws the proposal."""
        return
