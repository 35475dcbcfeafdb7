"""One decision in the live tree: its nodes, the step that runs, and its budget of steps."""

from collections.abc import Callable
from typing import Protocol

from py_trees.behaviour import Behaviour

from curiosity_bt.behaviors.context import Context, Failure, StepRecord
from curiosity_bt.behaviors.leaf import CANNOT_REHEARSE
from curiosity_bt.behaviors.report import Finish
from curiosity_bt.rover.reason import Reason
from curiosity_bt.trees.catalogue import MOST_STEPS, Catalogue
from curiosity_bt.trees.parameters import Call
from curiosity_bt.trees.step import Position, Step

PLAN = "plan"
"""Stands for the subtree's name where a whole plan is meant."""


class Listener(Protocol):
    def step_began(self, step: Step) -> None: ...

    def step_ended(self, step: Step, error: Reason | None) -> None: ...


class Execution:
    """The compiler makes it, and `start` readies it. Its nodes then call the rest from within the tick."""

    root: Behaviour
    context: Context

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self.steps: list[Step] = []
        """As written, with those inside of skills."""
        self.watches: set[Behaviour] = set()
        """The nodes whose FAILURE means "no"."""
        self.step: Step | None = None
        """The one that has begun, and has no result yet. A skill is one step."""
        self.begun = 0
        """How many steps have begun, those inside of skills too."""
        self.finish: Finish | None = None
        """The `finish` that has been accepted."""
        self.is_over = False
        """Whether nothing more may run, though the tree has not come to its end."""
        self.error: Reason | None = None
        """Why it is over, if that is a failure. No `except` catches it."""
        self.has_new_nodes = False
        self._count = self._inner_count = 0
        self._inner: Step | None = None  # The step that runs inside of a skill.

    def start(self, context: Context, listener: Listener, judge_claim: Callable[[], Reason | None]) -> None:
        """Builds the subtrees. A single choice begins at once."""
        self.context, self._listener, self._judge_claim = context, listener, judge_claim
        for step in self.steps:
            step.build(context, judge_claim)
        if self.steps and not self.steps[0].position.line:
            self.begin(self.steps[0])

    def begin(self, step: Step) -> bool:
        """Returns False, and is over, if the budget is spent or the twin cannot play the step."""
        is_inner, most = step.position.is_in_a_skill, self._catalogue.max_steps
        most = max(most, MOST_STEPS) if is_inner else most
        if (self._inner_count if is_inner else self._count) == most:
            text = f"The budget of {most} step{'s' * (most > 1)} is spent (agent.max_steps)"
            self.give_up(step.position, Reason("budget_spent", text))
            return False
        self.begun += 1
        self.has_new_nodes = step.follow_its_place(self.context, self._judge_claim) or self.has_new_nodes
        if step.refusal is CANNOT_REHEARSE and step.position.line:  # No `except` may take it for a failure.
            self.give_up(step.position, CANNOT_REHEARSE)
            return False
        if is_inner:
            self._inner_count += 1
            self._inner = None if step.is_a_skill else step
        else:
            self._count, self._inner_count = self._count + 1, 0
            self.step, self.context.record = step, StepRecord()
        step.begin(self._count, self._catalogue)
        if not is_inner:
            self._listener.step_began(step)
        return True

    def end(self, step: Step, error: Reason | None) -> None:
        if step.finish and not error:
            self.finish, self.is_over = step.finish, True
        self._charge_the_skill(error)
        if step is self.step:
            self.step = None
            self._listener.step_ended(step, error)

    def fail(self, position: Position | None, reason: Reason) -> None:
        """A failure that is no leaf's. It goes to the step that runs, or gets a result of its own."""
        if self.step and position and position.is_in_a_skill:
            self.context.record.add_failure(Failure(self.step.title, reason))
            self._charge_the_skill(reason)
            return
        if self.step is None:
            self.step, self.context.record = Step(Call(PLAN, {}), PLAN, position or Position()), StepRecord()
            self.step.build(self.context, self._judge_claim)
        self.end(self.step, reason)

    def give_up(self, position: Position, reason: Reason) -> None:
        """Ends the whole plan."""
        self.fail(position._replace(is_in_a_skill=False), reason)
        self.is_over, self.error = True, reason

    def _charge_the_skill(self, error: Reason | None) -> None:
        """For the step inside of it that has ended, or is cut short."""
        if self.step and self._inner:
            self.step.add_charge(self._inner, error)
        self._inner = None
