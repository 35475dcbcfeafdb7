"""The loop of `seek_light`."""

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Sequence
from py_trees.decorators import Decorator

from curiosity_bt.behaviors.capture import CaptureAndScore
from curiosity_bt.behaviors.leaf import Attached
from curiosity_bt.behaviors.move import Drive
from curiosity_bt.behaviors.parts import CloseMast, OpenMast
from curiosity_bt.tracing.text import score_text


class SeekLight(Decorator, Attached):
    """Relocates step by step until a capture passes, scores fall, or the distance is spent."""

    def __init__(self, *, step_m: float, max_distance_m: float, has_mast: bool = True) -> None:
        self._step_m = min(step_m, max_distance_m)
        self._max_distance_m = max_distance_m
        self._drive = Drive(distance_m=self._step_m)
        moving: list[Behaviour] = [CloseMast(), self._drive, OpenMast()] if has_mast else [self._drive]
        step = Sequence("Relocate", True, [*moving, CaptureAndScore()])
        super().__init__("Until bright", step)

    def initialise(self) -> None:
        self._spent_m = 0.0
        self._previous_score = 0.0
        self._drive.amount = self._step_m

    def update(self) -> Status:
        record = self.context.record
        if self.decorated.status is not Status.SUCCESS or record.capture is None:
            return self.decorated.status
        self._spent_m += self._drive.amount
        left_m = self._max_distance_m - self._spent_m
        score = record.capture.score
        self.feedback_message = f"score {score_text(score)} after {self._spent_m:g} m"
        if record.capture.is_good:
            why = "passes"
        elif score < self._previous_score:
            why = "scores are falling"
        elif left_m < 1e-6:
            why = "the distance is spent"
        else:
            self._previous_score = score
            self._drive.amount = min(self._step_m, left_m)
            return Status.RUNNING
        record.notes = [f"{self.feedback_message}: {why}"]
        return Status.SUCCESS
