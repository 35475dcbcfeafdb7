"""Leaves that move the wheels. Each ends on the measured pose, and at a measured standstill."""

import abc
import math
from typing import Literal

from py_trees.common import Status

from curiosity_bt.behaviors.leaf import Leaf
from curiosity_bt.rover.vocabulary import Command, RoverState, wrapped

TRAVEL_LIMIT = "Travel limit reached"
STALLED = "Wheels stalled: no progress was measured"


class Motion(Leaf):
    """Drives until `amount` is measured. When interrupted, refused or stalled, it stops the rover.

    While the rover is silent it holds, and it drives on when readings return.
    """

    moves = True
    unit: str
    least_progress: float
    """Less than this within `tree.stall_timeout_s` is a stall."""

    def __init__(self, name: str, command: Command, amount: float) -> None:
        if not 0 < amount < math.inf:
            raise ValueError(f"{name}: the amount must be more than 0")
        super().__init__(name, command)
        self.amount = amount
        self._command = command

    @abc.abstractmethod
    def advance(self, before: RoverState, state: RoverState) -> float:
        """The progress between two states."""

    def begin(self) -> None:
        self._before: RoverState | None = None
        self._done = 0.0
        self._arrived = False
        self._mark = (self._began_s, 0.0)  # When progress was last seen, and how much there was.

    def step(self, state: RoverState) -> Status:
        context, pilot = self.context, self.context.pilot
        self._done += self.advance(self._before or state, state)
        self._before = state
        self._arrived = self._arrived or self._done >= self.amount
        if self._arrived:
            pilot.release(self)
            if not pilot.stopping:
                return self.succeed(f"moved {self._done:.1f} {self.unit}")
            self.feedback_message = "stopping"
            return Status.RUNNING
        holding = state.silent or pilot.stopping
        if holding or self._done - self._mark[1] >= self.least_progress:
            self._mark = (pilot.now.rover_s, self._done)
        if holding:
            pilot.release(self)
            self.feedback_message = "holding: the rover is silent" if state.silent else "waiting for a stop"
            return Status.RUNNING
        if context.at_travel_limit():
            return self.fail(TRAVEL_LIMIT)
        if pilot.now.rover_s - self._mark[0] > context.config.tree.stall_timeout_s:
            return self.fail(STALLED)
        if reason := pilot.drive(self._command, self):
            return self.refuse(reason)
        self._commanded = True
        self.feedback_message = f"{self._done:.1f} of {self.amount:g} {self.unit}"
        return Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        self.context.pilot.release(self)


class Drive(Motion):
    """Drives forward."""

    unit = "m"
    least_progress = 0.05

    def __init__(self, *, distance_m: float) -> None:
        super().__init__(f"Drive {distance_m:g} m", Command.MOVE_FORWARD, distance_m)

    def advance(self, before: RoverState, state: RoverState) -> float:
        # Along the heading, so that noise and sliding sideways add nothing.
        dx_m, dy_m = state.x_m - before.x_m, state.y_m - before.y_m
        return dx_m * math.cos(state.yaw_rad) + dy_m * math.sin(state.yaw_rad)


class Turn(Motion):
    """Turns along a forward arc."""

    unit = "deg"
    least_progress = 0.5

    def __init__(self, *, direction: Literal["left", "right"], angle_deg: float) -> None:
        command = {"left": Command.TURN_LEFT, "right": Command.TURN_RIGHT}[direction]
        super().__init__(f"Turn {direction} {angle_deg:g} deg", command, angle_deg)

    def advance(self, before: RoverState, state: RoverState) -> float:
        left_deg = math.degrees(wrapped(state.yaw_rad - before.yaw_rad))
        return left_deg if self.request is Command.TURN_LEFT else -left_deg


class Stop(Leaf):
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
