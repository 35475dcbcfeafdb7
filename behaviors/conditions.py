"""Conditions: leaves that ask a question."""

from collections.abc import Callable

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.rover.vocabulary import Mast, RoverState


class Condition(Behaviour):
    """Succeeds on the ticks on which `holds` is true."""

    def __init__(self, question: str, holds: Callable[[], bool]) -> None:
        super().__init__(question)
        self._holds = holds

    def update(self) -> Status:
        return Status.SUCCESS if self._holds() else Status.FAILURE


def moving_on_stale_state(state: RoverState) -> bool:
    return state.stale and state.may_be_moving


def moving_with_mast_up(state: RoverState) -> bool:
    return state.mast is not Mast.STOWED and state.may_be_moving
