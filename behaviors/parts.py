"""Leaves that move the mast or a part. Each ends when the joints confirm it."""

from py_trees.common import Status

from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.config.schema.robot import ARM
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import SWEEP_PANS_RAD, AnyCommand, Command, Mast, PartCommand, RoverState
from curiosity_bt.safety.guards import NOT_SUPPORTED

DID_NOT_CLOSE = Reason("mast_jammed", "Mast did not close in time: it may be jammed")


class MovePart(BaseLeaf):
    """Sends one command, and waits until the joints show its pose. If they do already, it sends nothing."""

    moves = True

    def __init__(self, verb: str, part: str, command: AnyCommand, *, pose: str, doing: str) -> None:
        super().__init__(f"{verb.capitalize()} {part}", command)
        self._verb, self._part, self._command, self._pose, self._doing = verb, part, command, pose, doing

    def is_there(self, state: RoverState) -> bool:
        raise NotImplementedError

    def must_finish(self) -> bool:
        """The mast and the parts have no stop."""
        return self._commanded

    def update(self) -> Status:
        """A robot with no mast need not raise or stow it, so a subtree for Curiosity also runs there."""
        is_needless = (
            self._command in (Command.MAST_OPEN, Command.MAST_CLOSE)
            and not self.context.config.robot.has_mast
        )
        return Status.SUCCESS if is_needless else super().update()

    def step(self, state: RoverState) -> Status:
        return self._succeed() if self.is_there(state) else self.send_once()

    def send_once(self) -> Status:
        """Sends the command if this run has not yet. A jolt of the wheels is waited out."""
        pilot = self.context.pilot
        if not self._commanded and (pilot.state.moving or not pilot.wheels_turning):
            if reason := pilot.move_part(self._command):
                return self.refuse(reason)
            self._commanded = True
        return Status.RUNNING

    def initialise(self) -> None:
        super().initialise()
        self.feedback_message = self._doing

    def timeout_s(self) -> float:
        return self.context.config.tree.mast_timeout_s

    def timeout_reason(self) -> Reason:
        text = f"{self._part.capitalize()} did not {self._verb} in time: it may be jammed"
        return Reason(f"{self._part}_jammed", text)

    def _succeed(self) -> Status:
        return self.succeed(f"{self._part} {'' if self._commanded else 'was already '}{self._pose}")


class OpenMast(MovePart):
    def __init__(self) -> None:
        super().__init__("open", "mast", Command.MAST_OPEN, pose="up", doing="raising")

    def is_there(self, state: RoverState) -> bool:
        return state.mast is Mast.DEPLOYED


class CloseMast(MovePart):
    def __init__(self) -> None:
        super().__init__("close", "mast", Command.MAST_CLOSE, pose="stowed", doing="stowing")

    def is_there(self, state: RoverState) -> bool:
        return state.mast is Mast.STOWED and not state.told_to_rise

    def step(self, state: RoverState) -> Status:
        if not self.is_there(state) and not self._commanded:
            return self.send_once()
        # A late raise may have landed after the close, which is then sent again.
        is_secure = self.context.pilot.secure_mast()
        return self._succeed() if self.is_there(state) and is_secure else Status.RUNNING


class RotateMast(MovePart):
    """Pans the raised mast through one sweep."""

    def __init__(self, name: str = "Rotate mast") -> None:
        super().__init__("finish its sweep", "mast", Command.MAST_ROTATE, pose="", doing="sweeping")
        self.name = name

    def begin(self) -> None:
        self._has_left_the_end = False  # A second sweep starts where it will end, and unwinds first.

    def is_there(self, state: RoverState) -> bool:
        at_the_end = abs(state.pan_rad - SWEEP_PANS_RAD[-1]) <= self.context.config.safety.joint_tolerance_rad
        self._has_left_the_end = self._has_left_the_end or not at_the_end
        return at_the_end and self._has_left_the_end

    def timeout_s(self) -> float:
        return self.context.config.tree.sweep_timeout_s

    def _succeed(self) -> Status:
        return self.succeed("swept once round")


class SetPart(MovePart):
    """Moves one of `robot.parts` to a pose."""

    def __init__(self, part: str, state: str) -> None:
        command = PartCommand.of(part, state)
        super().__init__(f"reach the pose {state}", part, command, pose=state, doing="moving")
        self.name = f"Set {part} {state}"

    def precondition(self) -> Reason | None:
        poses = self.context.config.robot.part_poses.get(self._part, ())
        return super().precondition() if self._part != "mast" and self._pose in poses else NOT_SUPPORTED

    def timeout_s(self) -> float:
        return self.context.config.robot.parts[self._part].timeout_s

    def is_there(self, state: RoverState) -> bool:
        return state.parts[self._part].rests_in(self._pose)


class OpenArm(SetPart):
    def __init__(self) -> None:
        super().__init__(ARM, "open")
        self.name, self._verb, self._doing = "Open arm", "open", "opening"


class CloseArm(SetPart):
    def __init__(self) -> None:
        super().__init__(ARM, "stowed")
        self.name, self._verb, self._doing = "Close arm", "close", "stowing"
