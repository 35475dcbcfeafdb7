"""Leaves that only report."""

from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.behaviors.leaf import Attached, Leaf
from curiosity_bt.rover.vocabulary import RoverState, score_text


def status_text(status: dict[str, Any]) -> str:
    score = "none" if status["last_score"] is None else score_text(status["last_score"])
    return (
        f"mast {status['mast']}, {'may' if status['may_move'] else 'may not'} move, X {status['x']:.2f} m, "
        f"last score {score}, last error: {status['last_error'] or 'none'}"
    )


class ReportStatus(Leaf):
    """Reports the mast, whether the rover may move, X, the last score and the last error."""

    def __init__(self) -> None:
        super().__init__("Report status", "status")

    def step(self, state: RoverState) -> Status:
        status = self.context.findings.status = self.context.status()
        return self.succeed(status_text(status))


class Refuse(Behaviour, Attached):
    """Stands in the slot for a choice that may not run, so that viewers show why."""

    def __init__(self, reason: str) -> None:
        super().__init__("Refused")
        self.feedback_message = reason

    def update(self) -> Status:
        self.context.findings.error_reason = self.feedback_message
        self.context.findings.refused = True
        return Status.FAILURE
