"""Leaves that move the wheels. Each ends on the measured pose, and at a measured standstill."""

import abc
import math
from typing import Literal

from py_trees.common import Status

from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.behaviors.parts import DID_NOT_CLOSE
from curiosity_bt.behaviors.travel import Travel, pose_text
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, RoverState, distance_between, wrapped
from curiosity_bt.safety.travel_limit import LEAST_TURN_DEG

STALLED = Reason("wheels_stalled", "Wheels stalled: no progress was measured")
SLIPPING = Reason("wheels_slipping", "Wheels slipping: they turn, but the rover makes no progress")
NO_EFFECT = Reason(
    "turn_has_no_effect", "Turn has no effect: the rover rolls, but its heading does not follow"
)

_LEAST_PROGRESS_M = 0.05
_WORKING_DEG = 10.0


class Motion(BaseLeaf):
    """Drives until `amount` is measured. When interrupted, refused or stalled, it stops the rover.

    While no readings arrive, it stops the rover and waits for them. After an interruption it does only what
    is left, and so it does when it alone is retried. In each new round of a sequence it starts anew.
    """

    moves = drives = True
    unit: str
    least_progress: float
    """Less than this within `tree.stall_timeout_s` is a stall."""

    def __init__(self, name: str, command: Command, amount: float) -> None:
        if not 0 < amount < math.inf:
            raise ValueError(f"{name}: the amount must be more than 0")
        super().__init__(name, command)
        self.amount = amount
        self._command = command
        self._is_unfinished = self._arrived = False
        self._before: RoverState | None = None
        self._done = 0.0

    @abc.abstractmethod
    def advance(self, before: RoverState, state: RoverState) -> float:
        """The progress between two states."""

    def begin(self) -> None:
        if not self._is_unfinished:
            self.start_anew()
        elif self.context.mover is not self:  # What another leaf drove meanwhile does not count.
            self._before = None
        self._is_unfinished = True
        self._waited_from = self._began  # When the wait for the mast began.
        self._mark = (self._began, self._done, self.context.pilot.state)  # When progress was last seen.

    def step(self, state: RoverState) -> Status:
        context, pilot = self.context, self.context.pilot
        self._measure(self._before or state, state)
        self._before = state
        self._arrived = self._arrived or self._is_there(state)
        if self._arrived:
            pilot.release(self)
            if not pilot.stopping:
                self._is_unfinished = False
                return self._succeed()
            self.feedback_message = "stopping"
            return Status.RUNNING
        holding = state.silent or pilot.stopping
        if holding or self._has_progressed(state):
            self._mark = (context.now, self._done, state)
        if holding:
            pilot.release(self)
            self._waited_from = context.now
            self.feedback_message = "holding: the rover is silent" if state.silent else "waiting for a stop"
            return Status.RUNNING
        if (failure := self._failure(state)) is not None:
            return failure
        if not pilot.driving and not pilot.secure_mast():
            return self._wait_for_the_mast(state)
        if reason := pilot.drive(self._command, self):
            return self.refuse(reason)
        self._commanded, context.mover = True, self
        self.feedback_message = self._progress(state)
        return Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        self.context.pilot.release(self)
        if new_status is Status.INVALID and self.status is Status.FAILURE:
            self._is_unfinished = False

    def start_anew(self) -> None:
        self._before, self._done = None, 0.0
        self._arrived = False

    def _measure(self, before: RoverState, state: RoverState) -> None:
        self._done += self.advance(before, state)
        self.context.record.travel.add(before, state)

    def _succeed(self) -> Status:
        return self.succeed(self._result())

    def _is_there(self, state: RoverState) -> bool:
        return self._done >= self.amount

    def _progress(self, state: RoverState) -> str:
        return f"{self._done:.1f} of {self.amount:g} {self.unit}"

    def _result(self) -> str:
        return f"moved {self._done:.1f} {self.unit}"

    def _has_progressed(self, state: RoverState) -> bool:
        return self._done - self._mark[1] >= self.least_progress

    def _failure(self, state: RoverState) -> Status | None:
        context = self.context
        if context.limit.refuses(self._command, state):
            ways = " or ".join(context.limit.ways_back(state))
            return self.fail(
                context.limit.reason, advice=f"a turn {ways} leads back" if ways else "turns have no effect"
            )
        if context.now.since(self._mark[0]) > context.config.tree.stall_timeout_s:
            return self.fail(SLIPPING if state.moving else STALLED)
        return None

    def _wait_for_the_mast(self, state: RoverState) -> Status:
        now = self.context.now
        if now.since(self._waited_from) > self.context.config.tree.mast_timeout_s:
            return self.fail(DID_NOT_CLOSE)
        self._mark = (now, self._done, state)
        self.feedback_message = "telling the mast to stay down"
        return Status.RUNNING


class Drive(Motion):
    """Drives forward."""

    unit = "m"
    least_progress = _LEAST_PROGRESS_M

    def __init__(self, *, distance_m: float) -> None:
        super().__init__(f"Drive {distance_m:g} m", Command.MOVE_FORWARD, distance_m)

    def advance(self, before: RoverState, state: RoverState) -> float:
        return _forward_m(before, state)


class Reverse(Motion):
    """Drives backwards, on a base that can."""

    unit = "m"
    least_progress = _LEAST_PROGRESS_M

    def __init__(self, *, distance_m: float) -> None:
        super().__init__(f"Reverse {distance_m:g} m", Command.MOVE_BACKWARD, distance_m)

    def advance(self, before: RoverState, state: RoverState) -> float:
        return -_forward_m(before, state)


def _forward_m(before: RoverState, state: RoverState) -> float:
    """Along the heading, so that noise and sliding sideways add nothing."""
    dx_m, dy_m = state.x_m - before.x_m, state.y_m - before.y_m
    return dx_m * math.cos(state.yaw_rad) + dy_m * math.sin(state.yaw_rad)


class Turn(Motion):
    """Turns along a forward arc, however wide, or in place on a base that can.

    A rover that skids may keep its heading for seconds. So the turn has stalled only if the rover does not
    move either, and whether it turns at all is judged over `tree.turn_check_m` of path.
    """

    unit = "deg"
    least_progress = 0.5

    def __init__(self, *, direction: Literal["left", "right"], angle_deg: float) -> None:
        command = {"left": Command.TURN_LEFT, "right": Command.TURN_RIGHT}[direction]
        super().__init__(f"Turn {direction} {angle_deg:g} deg", command, angle_deg)

    def advance(self, before: RoverState, state: RoverState) -> float:
        left_deg = math.degrees(wrapped(state.yaw_rad - before.yaw_rad))
        return left_deg if self.request is Command.TURN_LEFT else -left_deg

    def begin(self) -> None:
        super().begin()
        self._turned = (self._done, self._travel.path_m)  # When the heading last followed.
        self.context.limit.begin_turn(self.context.pilot.state)

    def start_anew(self) -> None:
        super().start_anew()
        self._travel = Travel()

    def _measure(self, before: RoverState, state: RoverState) -> None:
        done_deg, path_m = self._done, self._travel.path_m
        super()._measure(before, state)
        self._travel.add(before, state)
        if not self.context.config.robot.is_differential:
            self.context.progress.turning_radius.add(
                self._travel.path_m - path_m, math.radians(self._done - done_deg)
            )
        if self._done - self._turned[0] >= LEAST_TURN_DEG:
            self._turned = (self._done, self._travel.path_m)

    def _result(self) -> str:
        return (
            f"turned {self._done:.1f} deg, {self._travel}, and ended at {pose_text(self.context.pilot.state)}"
        )

    def _has_progressed(self, state: RoverState) -> bool:
        rolls = distance_between(self._mark[2], state) >= _LEAST_PROGRESS_M
        return super()._has_progressed(state) or rolls

    def _failure(self, state: RoverState) -> Status | None:
        # A turn that has worked so far may only be crossing bad ground, so it gets twice the path.
        patience_m = self.context.config.tree.turn_check_m * (2 if self._done >= _WORKING_DEG else 1)
        if self._travel.path_m - self._turned[1] > patience_m:
            return self.fail(NO_EFFECT)
        return super()._failure(state)


class Stop(BaseLeaf):
    """Stops the rover, and ends when standstill is measured."""

    def __init__(self) -> None:
        super().__init__("Stop", Command.MOVE_STOP)

    def begin(self) -> None:
        self._halted = False

    def step(self, state: RoverState) -> Status:
        if not self._halted:
            self._halted = True
            self.context.pilot.halt()
        return Status.RUNNING if self.context.pilot.stopping else self.succeed("standing still")
