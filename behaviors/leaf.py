"""The base of every leaf that touches the rover. It owns precondition, timeout and refusal."""

import abc
import math

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.behaviors.context import Context, Failure
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import NEVER, RoverState
from curiosity_bt.safety.guard import Request

CANNOT_REHEARSE = Reason("cannot_rehearse", "The twin cannot foresee this")


class Attached:
    """A node that the supervisor gives the mission's context to, before its subtree is inserted."""

    context: Context


class BaseLeaf(Behaviour, Attached):
    """Checks its precondition on every tick, before `step` can send anything.

    A timeout must have passed on both clocks, so it suits a slow simulator and a fast one.
    """

    moves = False
    """Whether it moves the wheels or a part."""
    drives = False
    """Whether it moves the wheels."""

    def __init__(self, name: str, request: Request) -> None:
        super().__init__(name)
        self.request = request
        self._began = NEVER
        self._commanded = False

    def begin(self) -> None:
        """Resets the leaf for a new run. It must send nothing: the precondition is not yet checked."""

    def start_anew(self) -> None:
        """Forgets any work that it would otherwise resume."""

    @abc.abstractmethod
    def step(self, state: RoverState) -> Status:
        """Does one tick's work, with the precondition holding."""

    def precondition(self) -> Reason | None:
        return self.context.pilot.refusal(self.request)

    def must_finish(self) -> bool:
        """Whether its work is under way and cannot be stopped, so that a pause has to wait for it."""
        return False

    def pause(self) -> None:
        """Called when the operator pauses the mission while it runs. The wheels are stopped already."""

    def timeout_s(self) -> float:
        return math.inf

    def timeout_reason(self) -> Reason:
        return Reason("timeout", f"{self.name} timed out")

    def initialise(self) -> None:
        self._began = self.context.now
        self._commanded = False
        self.feedback_message = ""
        self.begin()

    def update(self) -> Status:
        pilot = self.context.pilot
        if self.context.is_paused and not self.must_finish():
            return Status.RUNNING
        if reason := self.precondition():
            return self.refuse(reason)
        if self._commanded and pilot.rejection:
            return self.fail(pilot.rejection)
        if self.context.now.since(self._began) > self.timeout_s():
            return self.fail(self.timeout_reason())
        return self.work(pilot.state)

    def work(self, state: RoverState) -> Status:
        return self.step(state)

    def succeed(self, message: str) -> Status:
        self.feedback_message = message = str(message)
        self.context.record.notes.append(message)
        return Status.SUCCESS

    def fail(self, reason: Reason, *, advice: str | None = None) -> Status:
        self.feedback_message = str(reason)
        self.context.record.add_failure(Failure(self.name, reason, advice=advice))
        return Status.FAILURE

    def refuse(self, reason: Reason, *, advice: str | None = None) -> Status:
        self.feedback_message = f"Precondition failed: {reason}"
        self.context.record.add_failure(Failure(self.name, reason, refused=True, advice=advice))
        return Status.FAILURE
