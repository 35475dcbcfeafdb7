"""Leaves that capture and score."""

import math

from py_trees.common import Status

from curiosity_bt.behaviors.leaf import Leaf
from curiosity_bt.behaviors.mast import RotateMast
from curiosity_bt.rover.vocabulary import Command, RoverState, Shot, score_text

NO_CAPTURE = "No capture came in time"


def _verdict(shot: Shot) -> str:
    return f"score {score_text(shot.score)}, {'passes' if shot.is_good else 'too dark'}"


class CaptureAndScore(Leaf):
    """Takes one fresh still. A dark picture is a success of the leaf; no picture is a failure."""

    def __init__(self) -> None:
        super().__init__("Capture and score", "capture")

    def begin(self) -> None:
        self._asked = False

    def step(self, state: RoverState) -> Status:
        rover = self.context.pilot.rover
        if not self._asked:
            self._asked = True
            rover.request_capture()
        if (shot := rover.take_capture()) is None:
            self.feedback_message = "waiting for a frame"
            return Status.RUNNING
        if not shot.ok:
            return self.fail(shot.error_reason or NO_CAPTURE)
        self.context.keep(shot, state)
        return self.succeed(_verdict(shot))

    def timeout_s(self) -> float:
        return self.context.config.tree.capture_timeout_s

    def timeout_reason(self) -> str:
        return NO_CAPTURE


class SweepAndCapture(RotateMast):
    """Captures at steps of the pan through one sweep, and keeps the best."""

    def __init__(self) -> None:
        super().__init__("Sweep and capture")

    def begin(self) -> None:
        super().begin()
        self._pending = False
        self._asked_pan_rad = math.inf
        self._scores: list[dict[str, float]] = []
        self._best: tuple[Shot, RoverState] | None = None
        self._error = NO_CAPTURE

    def step(self, state: RoverState) -> Status:
        rover = self.context.pilot.rover
        if self._pending and (shot := rover.take_capture()) is not None:
            self._pending = False
            self._note(shot, state)
        if self.sweep_is_over(state):
            if self._best is None:
                return self.fail(self._error)
            self.context.keep(*self._best, sweep=self._scores)
            return self.succeed(f"best of {len(self._scores)} directions: {_verdict(self._best[0])}")
        has_turned = abs(state.pan_rad - self._asked_pan_rad) >= self.context.config.tree.sweep_step_rad
        if has_turned and not self._pending:
            self._pending, self._asked_pan_rad = True, state.pan_rad
            rover.request_capture()
        return self.move_mast_once(Command.MAST_ROTATE)

    def _note(self, shot: Shot, state: RoverState) -> None:
        if not shot.ok:
            self._error = shot.error_reason or NO_CAPTURE
            return
        self._scores.append({"pan": round(state.pan_rad, 3), "score": shot.score})
        if self._best is None or shot.score > self._best[0].score:
            self._best = (shot, state)
        self.feedback_message = f"{len(self._scores)} taken, best {score_text(self._best[0].score)}"
