"""The base of a user's own leaves, and ready ones that call a ROS service or action."""

import abc
import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal

from py_trees.common import Status

from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.rover.protocol import RosCall
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, RoverState


class Leaf(BaseLeaf):
    """Write `step`, and perhaps `begin` and `cancel`. None of them may block.

    With `moves`, it drives the base by its own means. The guards then treat it as a drive, the rover is
    stopped when it ends, and it ends only once standstill is measured.
    """

    def __init__(self, name: str, *, moves: bool = False, timeout_s: float = math.inf) -> None:
        super().__init__(name, Command.OWN_DRIVE if moves else "status")
        self.moves = self.drives = moves
        self._timeout_s = timeout_s
        self._is_at_work = False
        self._ending: Status | None = None

    @property
    def state(self) -> RoverState:
        return self.context.pilot.state

    @property
    def time_s(self) -> float:
        """Rover time, which stands still while a simulator or the mission is paused."""
        return self.context.now.rover_s

    @abc.abstractmethod
    def step(self, state: RoverState) -> Status:
        """Does one tick's work. Return `Status.RUNNING`, `self.succeed(text)` or `self.fail(text)`."""

    def cancel(self) -> None:
        """Undoes the work that is under way, when the leaf is interrupted, refused or timed out."""

    def timeout_s(self) -> float:
        return self._timeout_s

    def fail(self, reason: str, *, advice: str | None = None) -> Status:
        return super().fail(
            reason if isinstance(reason, Reason) else Reason("leaf_failed", str(reason)), advice=advice
        )

    def update(self) -> Status:
        if self._ending is None and (status := super().update()) is not Status.RUNNING:
            self._ending = status
            self._let_go()
        if self._ending is None or (self.drives and self.context.pilot.stopping):
            return Status.RUNNING
        return self._ending

    def pause(self) -> None:
        """Nothing tells how much of its own drive is left, so the planner must choose again."""
        if self.drives and self._commanded and self._ending is None:
            self._ending = self.fail("A pause stopped it before it had finished")
            self._let_go()

    def terminate(self, new_status: Status) -> None:
        self._ending = None
        self._let_go()

    def work(self, state: RoverState) -> Status:
        if self.drives and (status := self._hold_the_wheels(state)) is not None:
            return status
        self._is_at_work = True
        status = self.step(state)
        if not isinstance(status, Status):
            raise TypeError(f"{self.name}: step must return a Status")
        self._is_at_work = status is Status.RUNNING
        return status

    def _hold_the_wheels(self, state: RoverState) -> Status | None:
        """None once the guards, and any adapter, have allowed the drive for this tick."""
        pilot = self.context.pilot
        if self._commanded and (state.silent or not pilot.driving):
            return self.fail(Reason("leaf_failed", "The rover fell silent, and was stopped"))
        if not self._commanded and (state.silent or pilot.stopping):
            return Status.RUNNING
        if reason := pilot.drive(Command.OWN_DRIVE, self):
            return self.refuse(reason)
        self._commanded = True
        return Status.RUNNING if pilot.awaits_reply else None

    def _let_go(self) -> None:
        was_at_work, self._is_at_work = self._is_at_work, False
        self.context.pilot.release(self)
        if was_at_work:
            self.cancel()


class _RosLeaf(Leaf):
    kind: ClassVar[Literal["service", "action"]]

    def __init__(
        self,
        name: str,
        type_: Any,
        fields: Mapping[str, Any] | None = None,
        *,
        result: Callable[[Any], str] | None = None,
        moves: bool = False,
        timeout_s: float = 30.0,
    ) -> None:
        super().__init__(f"Call {name}", moves=moves, timeout_s=timeout_s)
        self._target, self._tell = (name, type_, fields or {}), result

    def begin(self) -> None:
        self._call: RosCall | None = None

    def step(self, state: RoverState) -> Status:
        self._call = self._call or self.context.pilot.rover.call(self.kind, *self._target)
        if self._call is None:
            return self.fail(Reason("no_ros", f"{self._target[0]} needs ROS, and this is the embedded rover"))
        if (answer := self._call.poll()) is None:
            self.feedback_message = "waiting for the answer"
            return Status.RUNNING
        response, reason = answer
        if reason:
            return self.fail(reason)
        text = self._tell(response) if self._tell else getattr(response, "message", "")
        if getattr(response, "success", True) is False:
            return self.fail(Reason("call_failed", f"{self._target[0]} reports a failure: {text}"))
        return self.succeed(text or f"{self._target[0]} answered")

    def cancel(self) -> None:
        if self._call is not None:
            self._call.cancel()


class CallService(_RosLeaf):
    """Calls a ROS service. `type_` is its class or its name, such as `std_srvs/srv/Trigger`."""

    kind = "service"


class CallAction(_RosLeaf):
    """Sends a goal to a ROS action, and cancels it when interrupted."""

    kind = "action"
