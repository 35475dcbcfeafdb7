"""Leaves that only report."""

import math
from collections.abc import Callable
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.behaviors.context import Failure
from curiosity_bt.behaviors.leaf import Attached, BaseLeaf
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.tracing.text import parts_text, score_text


def status_text(status: dict[str, Any]) -> str:
    score = "none" if status["last_score"] is None else score_text(status["last_score"])
    pose = f"X {status['x']:.2f} m, Y {status['y']:.2f} m, heading {round(math.degrees(status['yaw']))} deg"
    may_move, error = f"{'may' if status['may_move'] else 'may not'} move", status["last_error"] or "none"
    return ", ".join([*parts_text(status), may_move, pose, f"last score {score}", f"last error: {error}"])


class ReportStatus(BaseLeaf):
    """Reports the mast, whether the rover may move, its pose, the last score and the last error."""

    def __init__(self) -> None:
        super().__init__("Report status", "status")

    def step(self, state: RoverState) -> Status:
        status = self.context.record.status = self.context.status()
        self.context.has_reported = True
        return self.succeed(status_text(status))


class Finish(Behaviour, Attached):
    """The planner's claim that the mission is over. `done` is refused if `objection` gives a reason."""

    objection: Callable[[], Reason | None]

    def __init__(self, *, outcome: str, answer: str) -> None:
        super().__init__("Finish")
        self.gives_up = outcome == "give_up"
        self.answer = answer
        self.feedback_message = outcome

    def update(self) -> Status:
        if self.gives_up:
            return Status.SUCCESS
        if not self.context.can_judge:
            return Status.RUNNING
        if reason := self.objection():
            self.feedback_message = reason
            self.context.record.add_failure(Failure(self.name, reason, refused=True))
        return Status.FAILURE if reason else Status.SUCCESS


class Refuse(Behaviour, Attached):
    """Stands in the tree for a choice that may not run, so that viewers show why."""

    def __init__(self, reason: Reason) -> None:
        super().__init__("Refused")
        self.feedback_message = self._reason = reason

    def update(self) -> Status:
        self.context.record.add_failure(Failure(self.name, self._reason, refused=True))
        return Status.FAILURE
