"""Leaves that take a picture of a point, from where the rover stands."""

import math

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.behaviors.capture import NO_CAPTURE, CaptureAndScore, Exposure, verdict
from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.behaviors.legs import bearing_rad
from curiosity_bt.behaviors.move import Turn
from curiosity_bt.behaviors.parts import OpenMast, RotateMast
from curiosity_bt.rover.camera import CaptureResult
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import PAN_OPEN_RAD, Command, RoverState, wrapped
from curiosity_bt.safety.chart import Point

_AIMED_RAD, _MISSED_RAD = math.radians(8), math.radians(19.5)
_NEAR_RAD = math.radians(100)  # A sweep captures from this far before the point.
_MOST_SWEEPS = 3  # A slow camera may miss the point in one.
_ON_IT_M = 0.1
_STANDS_ON_IT = Reason("missed_target", "The rover stands on that point, so it lies in no direction")


def _left_rad(leaf: BaseLeaf, state: RoverState, point: Point) -> float:
    """How far to the left of the camera's axis the point lies."""
    camera_rad = leaf.context.config.robot.bearing_rad(state.yaw_rad, state.pan_rad)
    return wrapped(bearing_rad(state[:2], point) - camera_rad)


def _fail_on_it(leaf: BaseLeaf, state: RoverState, point: Point) -> Status | None:
    if math.dist(state[:2], point) >= _ON_IT_M:
        return None
    leaf.context.record.is_free = True
    return leaf.fail(_STANDS_ON_IT)


class _ReadyMast(OpenMast):
    """Opening also pans a raised mast ahead. Only a sweep from there passes every direction."""

    def __init__(self, point: Point) -> None:
        super().__init__()
        self._point = point

    def step(self, state: RoverState) -> Status:
        return _fail_on_it(self, state, self._point) or super().step(state)

    def is_there(self, state: RoverState) -> bool:
        is_ahead = abs(state.pan_rad - PAN_OPEN_RAD) <= self.context.config.safety.joint_tolerance_rad
        is_aimed = not self._commanded and abs(_left_rad(self, state, self._point)) <= _AIMED_RAD
        return super().is_there(state) and (is_ahead or is_aimed)


class _Catch(RotateMast):
    """Captures at once if a sweep would aim no better. Otherwise it keeps the best aimed picture of one."""

    def __init__(self, point: Point) -> None:
        super().__init__("Aim and capture")
        self._point = point

    def begin(self) -> None:
        super().begin()
        left_rad = _left_rad(self, self.context.pilot.state, self._point)
        # A sweep goes to the right, and ends that far to the left of where it began.
        self._sweeps = not -_AIMED_RAD <= left_rad <= -PAN_OPEN_RAD / 2
        self._exposure: tuple[Exposure, float] | None = None  # With the pan at which it was asked for.
        self._swing_rad = 0.0  # How far the mast panned during the last exposure.
        self._best: tuple[float, CaptureResult, RoverState] | None = None
        self._error: Reason | None = None
        self._swept = 0

    def must_finish(self) -> bool:
        return self._commanded or self._exposure is not None

    def step(self, state: RoverState) -> Status:
        context, left_rad = self.context, _left_rad(self, state, self._point)
        if reason := context.pilot.refusal("capture"):
            return self.refuse(reason)
        if self._exposure and (picture := self._exposure[0].take()) is not None:
            self._swing_rad, self._exposure = abs(state.pan_rad - self._exposure[1]), None
            if not picture.ok:
                self._error = picture.error_reason or NO_CAPTURE
            elif self._best is None or abs(left_rad) < self._best[0]:
                self._best = (abs(left_rad), picture, state)
        is_over = self.is_there(state) if self._sweeps else bool(self._best or self._error)
        if self._exposure:
            is_late = context.now.since(self._exposure[0].asked) > context.config.tree.capture_timeout_s
            if is_late and (is_over or not self._sweeps):
                return self._finish()
        elif is_over and (self._error or (self._best and self._best[0] <= abs(left_rad) + 1e-3)):
            return self._finish()
        elif is_over or self._is_time(-left_rad):
            self._exposure = (Exposure(context), state.pan_rad)
        return self.send_once() if self._sweeps else Status.RUNNING

    def _is_time(self, to_go_rad: float) -> bool:
        """No exposure begins that would still be under way when the best one is due."""
        is_in_the_way = 1.2 * self._swing_rad < to_go_rad < 2 * self._swing_rad
        return not self._sweeps or (-_MISSED_RAD < to_go_rad < _NEAR_RAD and not is_in_the_way)

    def _finish(self) -> Status:
        if self._best is None:
            return self.fail(self._error or NO_CAPTURE)
        off_rad, picture, state = self._best
        self._swept += 1
        if off_rad > _MISSED_RAD and self._sweeps and self._swept < _MOST_SWEEPS and not self._error:
            self._began, self._commanded, self._has_left_the_end = self.context.now, False, False
            return Status.RUNNING
        aim = f"{math.degrees(off_rad):.0f} deg off the point"
        if off_rad > _MISSED_RAD:
            return self.fail(self._error or Reason("missed_target", f"The best picture was {aim}"))
        self.context.keep(picture, state)
        return self.succeed(f"{verdict(picture)}, {aim}")


class _Face(Turn):
    """Turns in place, the shorter way."""

    def __init__(self, point: Point) -> None:
        super().__init__(direction="left", angle_deg=1)
        self.name, self._point = "Face the point", point

    def begin(self) -> None:
        left_rad = _left_rad(self, self.context.pilot.state, self._point)
        self.request = self._command = Command.TURN_LEFT if left_rad > 0 else Command.TURN_RIGHT
        self.amount = round(math.degrees(abs(left_rad) - _AIMED_RAD / 2), 1)
        self.start_anew()
        super().begin()

    def step(self, state: RoverState) -> Status:
        return _fail_on_it(self, state, self._point) or super().step(state)


def with_the_mast(x_m: float, y_m: float) -> list[Behaviour]:
    return [_ReadyMast((x_m, y_m)), _Catch((x_m, y_m))]


def with_the_base(x_m: float, y_m: float) -> list[Behaviour]:
    return [_Face((x_m, y_m)), CaptureAndScore()]
