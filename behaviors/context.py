"""What the leaves of one mission share. It stays off the blackboard, which is global and gets pickled."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from curiosity_bt.behaviors.travel import Travel, TravelLimit, TurningRadius
from curiosity_bt.config.schema import Config
from curiosity_bt.rover.pilot import Pilot
from curiosity_bt.rover.vocabulary import Command, RoverState, Shot, score_text, wrapped
from curiosity_bt.tracing.writer import Trace


@dataclass(frozen=True, kw_only=True)
class Capture:
    """A capture that was kept, and where it was taken."""

    score: float
    is_good: bool
    x_m: float
    y_m: float
    bearing_rad: float
    swept: bool
    """Whether it is the best of a sweep."""
    image: str | None = None
    image_topic: str = ""


@dataclass
class Findings:
    """What the leaves of the running subtree have to report."""

    notes: list[str] = field(default_factory=list)
    capture: Capture | None = None
    status: dict[str, Any] | None = None
    travel: Travel = field(default_factory=Travel)
    error_reason: str | None = None
    advice: str | None = None
    """What the planner should know beside the error's reason."""
    refused: bool = False


class Context:
    def __init__(self, *, pilot: Pilot, config: Config, trace: Trace) -> None:
        self.pilot = pilot
        self.config = config
        self.limit = TravelLimit()
        self.turning_radius = TurningRadius()
        self.mover: object | None = None
        """The leaf that drove last."""
        self.unkept: tuple[Shot, RoverState, list[dict[str, float]]] | None = None
        """A passing picture of a sweep that is under way, with the sweep's scores."""
        self.findings = Findings()
        self.captures: deque[Capture] = deque(maxlen=config.agent.memory)
        self.passing: Capture | None = None
        self.last_score: float | None = None
        self.last_error: str | None = None
        self._trace = trace

    def keep(self, shot: Shot, state: RoverState, *, sweep: list[dict[str, float]] | None = None) -> Capture:
        """Saves and records a capture that was taken in `state`."""
        capture = Capture(
            score=shot.score,
            is_good=shot.is_good,
            x_m=state.x_m,
            y_m=state.y_m,
            bearing_rad=wrapped(self.config.robot.bearing_rad(state.yaw_rad, state.pan_rad)),
            swept=sweep is not None,
            image=self._trace.add_picture(shot.jpeg) if shot.jpeg else None,
            image_topic=shot.image_topic,
        )
        self.captures.append(capture)
        self.findings.capture = capture
        self.last_score = shot.score
        if shot.is_good and self.passing is None:
            self.passing = capture
        data: dict[str, Any] = {"image": capture.image, "is_good": shot.is_good, "state": state.record()}
        message = f"score {score_text(shot.score)} at X {state.x_m:.2f} m"
        if sweep is not None:
            data["sweep"] = sweep
            message += f", the best of {len(sweep)} in a sweep"
        self._trace.emit("OBSERVE", "rover", message, data, tool_name="capture", ok=True, score=shot.score)
        return capture

    def keep_unkept(self) -> None:
        """Keeps the passing picture of a sweep that was cut short, if there is one."""
        if self.unkept is not None:
            (shot, state, scores), self.unkept = self.unkept, None
            self.keep(shot, state, sweep=scores)

    def status(self) -> dict[str, Any]:
        return {
            **self.pilot.state.record(),
            "may_move": self.pilot.refusal(Command.MOVE_FORWARD) is None,
            "last_score": self.last_score,
            "last_error": self.last_error,
        }
