"""Leaves that move the wheels. Each ends on the measured pose, and at a measured standstill."""

import abc
import math
from collections import deque
from typing import Literal

from py_trees.common import Status

from curiosity_bt.behaviors.braking import Coasting
from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.behaviors.parts import DID_NOT_CLOSE
from curiosity_bt.behaviors.travel import Travel, pose_text
from curiosity_bt.behaviors.way_out import WayOut, open_ways, radius_of
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, RoverState, distance_between, motion_between
from curiosity_bt.safety.guard import SIDES

STALLED = Reason("wheels_stalled", "Wheels stalled: no progress was measured")
SLIPPING = Reason("wheels_slipping", "Wheels slipping: they turn, but the rover makes no progress")
NO_EFFECT = Reason(
    "turn_has_no_effect", "Turn has no effect: the rover rolls, but its heading does not follow"
)

_LEAST_PROGRESS_M = 0.05
_LEAST_TURN_DEG = 4.0  # Over `tree.turn_check_m` of path.
_MEASURED_DEG = 5.0
_MOST_TRIMS = 3
_OPPOSITES = {Command.MOVE_FORWARD: Command.MOVE_BACKWARD, Command.TURN_LEFT: Command.TURN_RIGHT}
_OPPOSITES.update({back: forth for forth, back in _OPPOSITES.items()})


class Motion(BaseLeaf):
    """Drives until `amount` is measured. When interrupted, refused or stalled, it stops the rover.

    While no readings arrive, it stops the rover and waits for them. After an interruption it does only what
    is left, and so it does when it alone is retried. In each new round of a sequence it starts anew.
    It ends early where going on would leave the rover no way out. A differential base is stopped as early as
    it needs, and if it still stands too far off, it trims that.
    """

    moves = drives = True
    unit: str
    least_progress: float
    """Less than this within `tree.stall_timeout_s` is a stall."""
    trimmed: tuple[float, float] | None = (0.1, 1.0)
    """The least and the most miss that it trims. A larger overshoot is not from braking."""

    def __init__(self, name: str, command: Command, amount: float) -> None:
        if not 0 < amount < math.inf:
            raise ValueError(f"{name}: the amount must be more than 0")
        super().__init__(name, command)
        self.amount = amount
        self._command = command
        self._is_unfinished = self._arrived = False
        self._before: RoverState | None = None
        self._done = 0.0
        self._trims = 0

    @abc.abstractmethod
    def advance(self, before: RoverState, state: RoverState) -> float:
        """The progress between two states."""

    def begin(self) -> None:
        if not self._is_unfinished:
            self.start_anew()
        elif self.context.mover is not self:  # What another leaf drove meanwhile does not count.
            self._before = None
        self._is_unfinished = True
        self._coasting = self._new_coasting()
        self._way_out = WayOut(self.context, SIDES.get(self._command, 0))
        self._waited_from = self._began  # When the wait for the mast began.
        self._mark = (self._began, self._done, self.context.pilot.state)  # When progress was last seen.

    def step(self, state: RoverState) -> Status:
        context, pilot = self.context, self.context.pilot
        self._measure(self._before or state, state)
        self._before = state
        self._coasting.note(state, context.now.rover_s)
        self._arrived = self._arrived or self._is_there(state)
        if self._arrived:
            if pilot.driving:
                self._coasting.stopped_at(self._way_m)
            pilot.release(self)
            if not pilot.stopping:
                self._coasting.stands_at(self._way_m)
                if self._begins_a_trim(state):
                    return Status.RUNNING
                self._is_unfinished = False
                return self._succeed()
            self.feedback_message = "stopping"
            return Status.RUNNING
        may_go = self._way_out.allows(state, self._left_m()) if self._may_lose_its_way_out(state) else True
        if may_go is False:
            ahead, advice = self._way_out.why_not(state, self._left_m())
            return self._end_early(pilot.refusal(self.request) or ahead, advice)
        holding = state.silent or pilot.stopping or not may_go
        if holding or self._has_progressed(state):
            self._mark = (context.now, self._done, state)
        if holding:
            pilot.release(self)
            self._waited_from = context.now
            self.feedback_message = (
                "holding: the rover is silent"
                if state.silent
                else "waiting for a stop"
                if may_go
                else "looking for a way out"
            )
            return Status.RUNNING
        if (failure := self._failure(state)) is not None:
            return failure
        if not pilot.driving and not pilot.secure_mast():
            return self._wait_for_the_mast(state)
        if reason := pilot.drive(Command(self.request), self):
            return self.refuse(reason)
        self._commanded, context.mover = True, self
        self.feedback_message = self._progress(state)
        return Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        self.context.pilot.release(self)
        if new_status is Status.INVALID and self.status is Status.FAILURE:
            self._is_unfinished = False

    def refuse(self, reason: Reason, *, advice: str | None = None) -> Status:
        if advice is None and self._is_an_edge(reason):
            advice = open_ways(self.context)
        return super().refuse(reason, advice=advice)

    def start_anew(self) -> None:
        self._before, self._done = None, 0.0
        self._arrived, self._trims, self.request = False, 0, self._command

    def precondition(self) -> Reason | None:
        """A trim that an edge or a check bars is left undone.

        An edge that bars the very start is reported in `step`, once it is known which ways are open instead.
        """
        reason = super().precondition()
        if reason and self._trims and reason.code in ("guard", "travel_limit"):
            self._arrived, self._trims = True, _MOST_TRIMS
            return None
        is_barred = reason and not self._commanded and self._is_an_edge(reason)
        return None if is_barred and self._may_lose_its_way_out(self.context.pilot.state) else reason

    def _is_an_edge(self, reason: Reason) -> bool:
        return any(reason is guard.reason for guard in self.context.pilot.chart.guards)

    @property
    def _sign(self) -> int:
        return 1 if self.request is self._command else -1

    @property
    def _wheel_m(self) -> float:
        """How far a wheel of a differential base rolls for one `unit`."""
        return math.radians(self.context.config.robot.base.track_m / 2) if self._command in SIDES else 1.0

    @property
    def _way_m(self) -> float:
        return self._sign * self._done * self._wheel_m

    @property
    def _lead(self) -> float:
        """How long before its end the stop must go out, in `unit`. A little too far is better than short."""
        if not self.context.config.robot.kind.turns_in_place:
            return 0.0
        return self._coasting.lead_m(self.trimmed[0] * self._wheel_m if self.trimmed else 0.0) / self._wheel_m

    def _new_coasting(self) -> Coasting:
        context = self.context
        return Coasting(context.config, context.progress.braking_mps2, is_a_turn=self._command in SIDES)

    def _begins_a_trim(self, state: RoverState) -> bool:
        if not (self.trimmed and self.context.config.robot.kind.turns_in_place) or self._trims >= _MOST_TRIMS:
            return False
        left, (least, most) = self.amount - self._done, self.trimmed
        if not (left > least or least < -left < most):
            return False
        self.request = self._command if left > 0 else _OPPOSITES[self._command]
        self._arrived, self._trims, self._coasting = False, self._trims + 1, self._new_coasting()
        self._mark = (self.context.now, self._done, state)
        return True

    def _measure(self, before: RoverState, state: RoverState) -> None:
        self._done += self.advance(before, state)
        self.context.record.travel.add(before, state)

    def _left_m(self) -> float:
        return self.amount - self._done

    def _may_lose_its_way_out(self, state: RoverState) -> bool:
        return not self.context.config.robot.kind.turns_in_place

    def _end_early(self, reason: Reason, advice: str) -> Status:
        return self.refuse(reason, advice=advice)

    def _succeed(self) -> Status:
        return self.succeed(self._result())

    def _is_there(self, state: RoverState) -> bool:
        return self._sign * (self.amount - self._done) <= (self._lead if self._commanded else 0.0)

    def _progress(self, state: RoverState) -> str:
        return f"{self._done:.1f} of {round(self.amount, 2):g} {self.unit}"

    def _result(self) -> str:
        return f"moved {self._done:.1f} {self.unit}"

    def _has_progressed(self, state: RoverState) -> bool:
        return self._sign * (self._done - self._mark[1]) >= self.least_progress

    def _failure(self, state: RoverState) -> Status | None:
        context = self.context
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

    def _may_lose_its_way_out(self, state: RoverState) -> bool:
        return False  # It can drive back to where it had one.


def _forward_m(before: RoverState, state: RoverState) -> float:
    """Along the heading, so that noise and sliding sideways add nothing."""
    dx_m, dy_m, _ = motion_between(before, state)
    return dx_m * math.cos(state.yaw_rad) + dy_m * math.sin(state.yaw_rad)


class Turn(Motion):
    """Turns along a forward arc, however wide, or in place on a base that can.

    A rover that skids may keep its heading for seconds. So the turn has stalled only if the rover does not
    move either, and whether it turns at all is judged over `tree.turn_check_m` of path.
    """

    unit = "deg"
    least_progress = 0.5
    trimmed: tuple[float, float] | None = (4.0, 90.0)

    def __init__(self, *, direction: Literal["left", "right"], angle_deg: float) -> None:
        command = {"left": Command.TURN_LEFT, "right": Command.TURN_RIGHT}[direction]
        super().__init__(f"Turn {direction} {angle_deg:g} deg", command, angle_deg)

    def advance(self, before: RoverState, state: RoverState) -> float:
        left_deg = math.degrees(motion_between(before, state).yaw_rad)
        return left_deg if self._command is Command.TURN_LEFT else -left_deg

    def begin(self) -> None:
        super().begin()
        self._course = deque([(self._travel.path_m, self._done)])  # Over the last `tree.turn_check_m`.

    def start_anew(self) -> None:
        super().start_anew()
        self._travel, self._told = Travel(), (0.0, 0.0)  # What the measured radius holds of this turn.

    def terminate(self, new_status: Status) -> None:
        super().terminate(new_status)
        if new_status is Status.SUCCESS and self.context.progress.turning_radius.radius_m is None:
            self._tell_radius(self._travel.path_m, self._done)

    def _measure(self, before: RoverState, state: RoverState) -> None:
        """A skid is made up for later. So the radius is read where a turn has just been at its tightest."""
        done_deg, path_m, (told_m, told_deg) = self._done, self._travel.path_m, self._told
        super()._measure(before, state)
        self._travel.add(before, state)
        if (step_m := self._travel.path_m - path_m) > 0:
            self._course.append((self._travel.path_m, self._done))
            if (self._done - done_deg) * (path_m - told_m) <= 1.02 * step_m * (done_deg - told_deg):
                self._tell_radius(path_m, done_deg)

    def _tell_radius(self, path_m: float, done_deg: float) -> None:
        told_m, told_deg = self._told
        if done_deg - told_deg >= _MEASURED_DEG and not self.context.config.robot.kind.turns_in_place:
            self.context.progress.turning_radius.add(path_m - told_m, math.radians(done_deg - told_deg))
            self._told = (path_m, done_deg)

    def _left_m(self) -> float:
        return math.radians(self.amount - self._done) * radius_of(self.context)

    def _result(self) -> str:
        return (
            f"turned {self._done:.1f} deg, {self._travel}, and ended at {pose_text(self.context.pilot.state)}"
        )

    def _has_progressed(self, state: RoverState) -> bool:
        rolls = distance_between(self._mark[2], state) >= _LEAST_PROGRESS_M
        return super()._has_progressed(state) or rolls

    def _failure(self, state: RoverState) -> Status | None:
        course, from_m = self._course, self._travel.path_m - self.context.config.tree.turn_check_m
        while len(course) > 1 and course[1][0] <= from_m:
            course.popleft()
        if course[0][0] <= from_m and self._done - course[0][1] < _LEAST_TURN_DEG:
            has_worked = abs(self._done - min(0.0, course[0][1])) >= _LEAST_TURN_DEG / 8
            return self.fail(
                NO_EFFECT, advice=f"it levelled off at {pose_text(state)}" if has_worked else None
            )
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
