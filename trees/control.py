"""The decorators that a plan compiles to, beside py_trees' Sequence and Selector."""

import abc
from collections.abc import Sequence as Several
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Sequence
from py_trees.decorators import Decorator, EternalGuard

from curiosity_bt.behaviors.leaf import CANNOT_REHEARSE
from curiosity_bt.plans.conditions import Condition, Unknown, readings_in
from curiosity_bt.rover.reason import Reason
from curiosity_bt.trees.execution import Execution
from curiosity_bt.trees.step import Position, Step

_SPINS = Reason("no_step", "A round of this loop ran no step, so it would never end. Use wait() in it")


def in_order(name: str, nodes: Several[Behaviour]) -> Behaviour:
    """One node needs no Sequence round it."""
    return nodes[0] if len(nodes) == 1 else Sequence(name, True, list(nodes))


class _Gate(EternalGuard):
    """Decides before each tick whether its child runs, waits or fails."""

    def __init__(self, name: str, child: Behaviour, execution: Execution, position: Position) -> None:
        super().__init__(name, child, self._lets_through)
        self.blackboards.pop().unregister()  # It uses no keys, and the blackboard would keep the client.
        self._execution, self._position = execution, position
        self._is_waiting = self._is_open = False

    @abc.abstractmethod
    def judge(self, *, is_arriving: bool) -> Status:
        """SUCCESS ticks the child, RUNNING waits for the next tick, and FAILURE fails the gate."""

    def stop(self, new_status: Status) -> None:
        if self._is_waiting and new_status is Status.FAILURE:
            self.status = Status.RUNNING
        else:
            super().stop(new_status)
            self._is_open = False

    def _lets_through(self) -> bool:
        verdict = Status.RUNNING if self._execution.is_over else self.judge(is_arriving=not self._is_open)
        self._is_waiting, self._is_open = (
            verdict is Status.RUNNING,
            self._is_open or verdict is Status.SUCCESS,
        )
        return verdict is Status.SUCCESS

    def _holds(self, condition: Condition) -> bool | None:
        """None if it cannot be judged. That is a failure of the plan, and is reported."""
        try:
            return condition.holds(self._execution.context.measured())
        except Unknown as unknown:
            self.feedback_message = str(unknown)
            self._execution.fail(
                self._position, Reason("stale_reading", f"Cannot judge '{self.name}': {unknown}")
            )
            return None

    def _stops_the_twin(self, condition: Condition) -> bool:
        """Once a step has run, it cannot know a signal that has no model. The rehearsal then ends here."""
        execution, context = self._execution, self._execution.context
        if not (context.is_twin and execution.begun):
            return False
        signals = (context.config.robot.signals.get(name) for name in readings_in(condition))
        if is_unknown := any(each and not (each.per_m or each.per_s) for each in signals):
            execution.give_up(self._position, CANNOT_REHEARSE)
        return is_unknown


class Branch(_Gate):
    """An `if`, `elif`, `else` or `while`. It is judged once, on arrival."""

    def __init__(
        self, name: str, child: Behaviour, *where: Any, condition: Condition, after: "Branch | None" = None
    ) -> None:
        super().__init__(name, child, *where)
        self._condition, self._after = condition, after
        self.has_declined = False
        """Whether it failed only because its condition is false. Only then is the next branch tried."""

    def judge(self, *, is_arriving: bool) -> Status:
        if not is_arriving:
            return Status.SUCCESS
        self.feedback_message = ""
        is_its_turn = self._after is None or self._after.has_declined
        if is_its_turn and self._stops_the_twin(self._condition):
            return Status.RUNNING
        holds = self._holds(self._condition) if is_its_turn else None
        self.has_declined = holds is False
        if holds is not None:
            self.feedback_message = "yes" if holds else "no"
        return Status.SUCCESS if holds else Status.FAILURE


class OnlyWhile(_Gate):
    """It is judged on every tick. When its condition turns false, it stops the rover and fails."""

    def __init__(self, name: str, child: Behaviour, *where: Any, condition: Condition) -> None:
        super().__init__(name, child, *where)
        self._condition = condition
        for node in child.iterate():
            if isinstance(node, StepNode):
                node.within.append(self)

    def still_holds(self) -> bool:
        try:
            return self._condition.holds(self._execution.context.measured())
        except Unknown:
            return False

    def judge(self, *, is_arriving: bool) -> Status:
        self.feedback_message, context = "", self._execution.context
        if holds := self._holds(self._condition):
            return Status.SUCCESS
        if holds is False and not self._stops_the_twin(self._condition):
            readings = context.measured().readings
            values = ((name, readings.get(name)) for name in readings_in(self._condition))
            self.feedback_message = ", ".join(
                f"{name} is {each:.4g}" if isinstance(each, float) else f"{name} is {each}"
                for name, each in values
            )
            text = f"'{self.name}' does not hold: {self.feedback_message}".removesuffix(": ")
            self._execution.fail(self._position, Reason("only_while", text))
        if context.pilot.state.may_be_moving:
            context.pilot.halt()
        return Status.FAILURE


class StepNode(_Gate):
    """A step of a plan. It begins once the rover stands after the step before, and each time afresh."""

    def __init__(self, step: Step, execution: Execution) -> None:
        super().__init__(step.title, Sequence(step.title, True), execution, step.position)
        self._step = step
        self.within: list[OnlyWhile] = []

    def hold(self, nodes: Several[Behaviour]) -> None:
        """Takes the nodes of its subtree. It must not be running."""
        self.children[0] = self.decorated = in_order("In order", nodes)
        self.decorated.parent = self

    def judge(self, *, is_arriving: bool) -> Status:
        if not is_arriving:
            return Status.SUCCESS
        context = self._execution.context
        # The step before may have made an `only_while` false within this tick.
        if context.is_paused or context.pilot.stopping or not all(each.still_holds() for each in self.within):
            return Status.RUNNING
        return Status.SUCCESS if self._execution.begin(self._step) else Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        if self._is_open and new_status is not Status.INVALID:
            self._execution.end(self._step, None if new_status is Status.SUCCESS else self._step.failure())


class Loop(Decorator):
    """Runs its child `count` times, or with no count until that child, a `Branch`, declines."""

    def __init__(self, name: str, execution: Execution, position: Position, count: int | None) -> None:
        super().__init__(name, Sequence(name, True))
        self._execution, self._position, self._count = execution, position, count
        self.round, self.is_broken = 1, False

    def hold(self, child: Behaviour) -> None:
        self.children[0] = self.decorated = child
        child.parent = self

    def initialise(self) -> None:
        self.round, self.is_broken, self._begun = 1, False, self._execution.begun

    def update(self) -> Status:
        child = self.decorated
        if self._count != 1:
            self.feedback_message = f"round {self.round}" + (f" of {self._count}" if self._count else "")
        if self.is_broken or (self._count is None and isinstance(child, Branch) and child.has_declined):
            return Status.SUCCESS
        if child.status is not Status.SUCCESS or self.round == self._count:
            return child.status
        if self._begun == self._execution.begun:  # Nothing has changed, so each further round would be alike.
            if self._count:
                return Status.SUCCESS
            self._execution.give_up(self._position, _SPINS)
        self.round, self._begun = self.round + 1, self._execution.begun
        return Status.RUNNING


class BreakLeaf(Behaviour):
    """It keeps running, so that nothing after it does, and its loop ends it within the same tick."""

    def __init__(self, loop: Loop) -> None:
        super().__init__("break")
        self._loop = loop

    def update(self) -> Status:
        self._loop.is_broken = True
        return Status.RUNNING
