"""Leaves that capture and score."""

import math

from py_trees.common import Status

from curiosity_bt.behaviors.context import Context
from curiosity_bt.behaviors.leaf import Leaf
from curiosity_bt.behaviors.mast import RotateMast
from curiosity_bt.rover.camera import CaptureResult
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, Instant, RoverState
from curiosity_bt.tracing.text import score_text, sweep_text

NO_CAPTURE = Reason("no_capture", "No capture came in time")


def _verdict(picture: CaptureResult) -> str:
    return f"score {score_text(picture.score)}, {'passes' if picture.is_good else 'too dark'}"


class _Exposure:
    """One capture, from its request until the joints have shown where the mast was."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._came: tuple[CaptureResult, Instant] | None = None
        self.asked = context.pilot.now
        context.pilot.rover.request_capture()

    def take(self) -> CaptureResult | None:
        pilot = self._context.pilot
        if self._came is None:
            if (picture := pilot.rover.take_capture()) is None:
                return None
            self._came = (picture, pilot.now)
        (picture, came), joints = self._came, pilot.rover.joints()
        is_shown = joints is not None and joints.received.wall_s >= came.wall_s
        return picture if is_shown or not picture.ok or self._context.config.safety.is_first_release else None


class CaptureAndScore(Leaf):
    """Takes one fresh still. A dark picture is a success of the leaf; no picture is a failure."""

    def __init__(self) -> None:
        super().__init__("Capture and score", "capture")

    def begin(self) -> None:
        self._exposure: _Exposure | None = None

    def step(self, state: RoverState) -> Status:
        self._exposure = self._exposure or _Exposure(self.context)
        if (picture := self._exposure.take()) is None:
            self.feedback_message = "waiting for a frame"
            return Status.RUNNING
        if not picture.ok:
            return self.fail(picture.error_reason or NO_CAPTURE)
        self.context.keep(picture, state)
        return self.succeed(_verdict(picture))

    def timeout_s(self) -> float:
        return self.context.config.tree.capture_timeout_s

    def timeout_reason(self) -> Reason:
        return NO_CAPTURE


class SweepAndCapture(RotateMast):
    """Captures at steps of the pan through one sweep, and keeps the best.

    If the sweep is cut short, its best picture is kept only if it passes.
    """

    def __init__(self) -> None:
        super().__init__("Sweep and capture")

    def begin(self) -> None:
        super().begin()
        self._exposure: _Exposure | None = None
        self._asked_pan_rad = math.inf
        self._scores: list[dict[str, float]] = []
        self._best: tuple[CaptureResult, RoverState] | None = None
        self._error = NO_CAPTURE

    def step(self, state: RoverState) -> Status:
        context = self.context
        if self._exposure and (picture := self._exposure.take()) is not None:
            self._exposure = None
            self._note(picture, state)
        if self.sweep_is_over(state):
            if self._awaits_a_picture():
                return Status.RUNNING
            if self._best is None:
                return self.fail(self._error)
            context.pending_capture = None
            context.keep(*self._best, sweep=self._scores)
            return self.succeed(
                f"{_verdict(self._best[0])}, {sweep_text([each['score'] for each in self._scores])}"
            )
        has_turned = abs(state.pan_rad - self._asked_pan_rad) >= context.config.tree.sweep_step_rad
        if has_turned and not self._exposure:
            self._exposure, self._asked_pan_rad = _Exposure(context), state.pan_rad
        return self.move_mast_once(Command.MAST_ROTATE)

    def terminate(self, new_status: Status) -> None:
        self.context.keep_pending_capture()

    def _awaits_a_picture(self) -> bool:
        """On a fast simulator or a busy machine, a whole sweep may take less time than one picture."""
        config = self.context.config
        if self._exposure is None or config.safety.is_first_release:
            return False
        return self.context.pilot.now.since(self._exposure.asked) <= config.tree.capture_timeout_s

    def _note(self, picture: CaptureResult, state: RoverState) -> None:
        if not picture.ok:
            self._error = picture.error_reason or NO_CAPTURE
            return
        self._scores.append({"pan": round(state.pan_rad, 3), "score": picture.score})
        if self._best is None or picture.score > self._best[0].score:
            self._best = (picture, state)
            if picture.is_good and not self.context.config.safety.is_first_release:
                self.context.pending_capture = (picture, state, self._scores)
        self.feedback_message = f"{len(self._scores)} taken, best {score_text(self._best[0].score)}"
