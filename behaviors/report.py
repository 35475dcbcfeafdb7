"""Leaves that move nothing."""

import math
from collections.abc import Callable
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.behaviors.context import Failure
from curiosity_bt.behaviors.leaf import Attached, BaseLeaf
from curiosity_bt.behaviors.travel import pose_text
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.tracing.text import parts_text, score_text
from curiosity_bt.world.places import Place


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
        self.context.progress.has_reported = True
        return self.succeed(status_text(status))


class Wait(BaseLeaf):
    """Stands still, in rover time. A rover that is rolling is stopped first."""

    def __init__(self, *, seconds: float) -> None:
        super().__init__(f"Wait {seconds:g} s", "status")
        self._seconds = seconds

    def step(self, state: RoverState) -> Status:
        context = self.context
        if state.moving and not context.pilot.driving:
            context.pilot.halt()
        context.step_began_s = context.now.rover_s  # A long wait is no subtree that hangs.
        waited_s = context.now.rover_s - self._began.rover_s
        if waited_s >= self._seconds - 1e-6:
            return self.succeed(f"waited {self._seconds:g} s")
        self.feedback_message = f"{waited_s:.0f} of {self._seconds:g} s"
        return Status.RUNNING


class Mark(BaseLeaf):
    """Names the place where the rover stands."""

    def __init__(self, *, name: str) -> None:
        super().__init__("Mark", "status")
        self._place_name = name

    def step(self, state: RoverState) -> Status:
        progress, place = self.context.progress, Place(round(state.x_m, 3), round(state.y_m, 3))
        progress.places = progress.places.with_mark(self._place_name, place)
        name = progress.places.name_of(self._place_name)
        data = {"mark": {"name": name, "x_m": place.x_m, "y_m": place.y_m}}
        self.context.trace.emit("OBSERVE", "rover", "", data, tool_name="mark")
        return self.succeed(f"marked '{name}' at {pose_text(state)}")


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
