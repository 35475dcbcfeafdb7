"""Leaves that move the mast. Each ends when the joints confirm it."""

from py_trees.common import Status

from curiosity_bt.behaviors.leaf import Leaf
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import SWEEP_PANS_RAD, Command, Mast, RoverState

DID_NOT_CLOSE = Reason("mast_jammed", "Mast did not close in time: it may be jammed")


class _MastLeaf(Leaf):
    moves = True

    def timeout_s(self) -> float:
        return self.context.config.tree.mast_timeout_s


class OpenMast(_MastLeaf):
    """Raises the mast. It sends nothing if the mast is up already."""

    def __init__(self) -> None:
        super().__init__("Open mast", Command.MAST_OPEN)

    def step(self, state: RoverState) -> Status:
        if state.mast is Mast.DEPLOYED:
            return self.succeed("mast up" if self._commanded else "mast was already up")
        self.feedback_message = "raising"
        return self.move_mast_once(Command.MAST_OPEN)

    def timeout_reason(self) -> Reason:
        return Reason("mast_jammed", "Mast did not open in time: it may be jammed")


class CloseMast(_MastLeaf):
    """Stows the mast. It sends nothing if the mast is stowed already, and has not been told to rise."""

    def __init__(self) -> None:
        super().__init__("Close mast", Command.MAST_CLOSE)

    def step(self, state: RoverState) -> Status:
        is_down = state.mast is Mast.STOWED and not state.told_to_rise
        self.feedback_message = "stowing"
        if not is_down and not self._commanded:
            return self.move_mast_once(Command.MAST_CLOSE)
        # A late raise may have landed after the close, which is then sent again.
        is_secure = self.context.config.safety.is_first_release or self.context.pilot.secure_mast()
        if is_down and is_secure:
            return self.succeed("mast stowed" if self._commanded else "mast was already stowed")
        return Status.RUNNING

    def timeout_reason(self) -> Reason:
        return DID_NOT_CLOSE


class RotateMast(_MastLeaf):
    """Pans the raised mast through one sweep."""

    def __init__(self, name: str = "Rotate mast") -> None:
        super().__init__(name, Command.MAST_ROTATE)

    def begin(self) -> None:
        self._has_left_the_end = False  # A second sweep starts where it will end, and unwinds first.

    def step(self, state: RoverState) -> Status:
        if self.sweep_is_over(state):
            return self.succeed("swept once round")
        self.feedback_message = "sweeping"
        return self.move_mast_once(Command.MAST_ROTATE)

    def sweep_is_over(self, state: RoverState) -> bool:
        at_the_end = abs(state.pan_rad - SWEEP_PANS_RAD[-1]) <= self.context.config.safety.joint_tolerance_rad
        self._has_left_the_end = self._has_left_the_end or not at_the_end
        return at_the_end and self._has_left_the_end

    def timeout_s(self) -> float:
        return self.context.config.tree.sweep_timeout_s

    def timeout_reason(self) -> Reason:
        return Reason("mast_jammed", "Mast did not finish its sweep in time: it may be jammed")
