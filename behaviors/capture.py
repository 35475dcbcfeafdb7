"""Leaves that capture and score."""

import math

from py_trees.common import Status

from curiosity_bt.behaviors.context import Context
from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.behaviors.move import Turn
from curiosity_bt.behaviors.parts import RotateMast
from curiosity_bt.rover.camera import CaptureResult
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Instant, RoverState
from curiosity_bt.tracing.text import score_text, sweep_text

NO_CAPTURE = Reason("no_capture", "No capture came in time")


def verdict(picture: CaptureResult) -> str:
    return f"score {score_text(picture.score)}, {'passes' if picture.is_good else 'too dark'}"


class Exposure:
    """One capture, from its request until the joints have shown where the mast was."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._came: tuple[CaptureResult, Instant] | None = None
        self.asked = context.now
        context.pilot.rover.request_capture()

    def take(self) -> CaptureResult | None:
        pilot = self._context.pilot
        if self._came is None:
            if (picture := pilot.rover.take_capture()) is None:
                return None
            self._came = (picture, pilot.now)
        (picture, came), joints = self._came, pilot.rover.joints()
        is_shown = joints is not None and joints.received.wall_s >= came.wall_s
        return picture if is_shown or not picture.ok else None


class CaptureAndScore(BaseLeaf):
    """Takes one fresh still. A dark picture is a success of the leaf; no picture is a failure."""

    def __init__(self) -> None:
        super().__init__("Capture and score", "capture")

    def begin(self) -> None:
        self._exposure: Exposure | None = None

    def must_finish(self) -> bool:
        return self._exposure is not None

    def step(self, state: RoverState) -> Status:
        self._exposure = self._exposure or Exposure(self.context)
        if (picture := self._exposure.take()) is None:
            self.feedback_message = "waiting for a frame"
            return Status.RUNNING
        if not picture.ok:
            return self.fail(picture.error_reason or NO_CAPTURE)
        self.context.keep(picture, state)
        return self.succeed(verdict(picture))

    def timeout_s(self) -> float:
        return self.context.config.tree.capture_timeout_s

    def timeout_reason(self) -> Reason:
        return NO_CAPTURE


class _Sweep:
    """Captures at steps of an angle, and keeps the best. If cut short, it keeps that only if it passes."""

    def __init__(self, leaf: BaseLeaf) -> None:
        self._leaf, self._context = leaf, leaf.context
        self._exposure: Exposure | None = None
        self._asked_rad = math.inf
        self._scores: list[dict[str, float]] = []
        self._best: tuple[CaptureResult, RoverState] | None = None
        self._error = NO_CAPTURE

    def collect(self, state: RoverState) -> None:
        if self._exposure and (picture := self._exposure.take()) is not None:
            self._exposure = None
            self._note(picture, state)

    def capture_if_turned(self, angle_rad: float) -> None:
        if (
            abs(angle_rad - self._asked_rad) >= self._context.config.tree.sweep_step_rad
            and not self._exposure
        ):
            self._exposure, self._asked_rad = Exposure(self._context), angle_rad

    def awaits_a_picture(self) -> bool:
        """On a fast simulator or a busy machine, a whole sweep may take less time than one picture."""
        config = self._context.config
        if self._exposure is None:
            return False
        return self._context.now.since(self._exposure.asked) <= config.tree.capture_timeout_s

    def finish(self) -> Status:
        if self._best is None:
            return self._leaf.fail(self._error)
        self._context.pending_capture = None
        self._context.keep(*self._best, sweep=self._scores)
        return self._leaf.succeed(
            f"{verdict(self._best[0])}, {sweep_text([each['score'] for each in self._scores])}"
        )

    def _note(self, picture: CaptureResult, state: RoverState) -> None:
        if not picture.ok:
            self._error = picture.error_reason or NO_CAPTURE
            return
        turned = {} if self._context.config.robot.has_mast else {"yaw": round(state.yaw_rad, 3)}
        self._scores.append({"pan": round(state.pan_rad, 3), **turned, "score": picture.score})
        if self._best is None or picture.score > self._best[0].score:
            self._best = (picture, state)
            if picture.is_good:
                self._context.pending_capture = (picture, state, self._scores)
        self._leaf.feedback_message = f"{len(self._scores)} taken, best {score_text(self._best[0].score)}"


class SweepAndCapture(RotateMast):
    """Captures at steps of the pan through one sweep, and keeps the best."""

    def __init__(self) -> None:
        super().__init__("Sweep and capture")

    def begin(self) -> None:
        super().begin()
        self._sweep = _Sweep(self)

    def step(self, state: RoverState) -> Status:
        if reason := self.context.pilot.refusal("capture"):
            return self.refuse(reason)
        self._sweep.collect(state)
        if self.is_there(state):
            return Status.RUNNING if self._sweep.awaits_a_picture() else self._sweep.finish()
        self._sweep.capture_if_turned(state.pan_rad)
        return self.send_once()

    def terminate(self, new_status: Status) -> None:
        self.context.keep_pending_capture()


class TurnAndCapture(Turn):
    """Turns once round in place, captures at steps of the heading, and keeps the best."""

    def __init__(self) -> None:
        super().__init__(direction="left", angle_deg=360)
        self.name = "Turn and capture"

    def begin(self) -> None:
        super().begin()
        self._sweep = _Sweep(self)

    def step(self, state: RoverState) -> Status:
        if reason := self.context.pilot.refusal("capture"):
            return self.refuse(reason)
        self._sweep.collect(state)
        if not self._arrived:
            self._sweep.capture_if_turned(math.radians(self._done))
        elif not self.context.pilot.driving and self._sweep.awaits_a_picture():
            return Status.RUNNING
        return super().step(state)

    def terminate(self, new_status: Status) -> None:
        super().terminate(new_status)
        self.context.keep_pending_capture()

    def _succeed(self) -> Status:
        return self._sweep.finish()
