"""What the leaves of one mission share. It stays off the blackboard, which is global and gets pickled."""

import math
from collections import deque
from dataclasses import dataclass, field
from typing import Any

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
    error_reason: str | None = None
    refused: bool = False


class Context:
    def __init__(self, *, pilot: Pilot, config: Config, trace: Trace) -> None:
        self.pilot = pilot
        self.config = config
        self.origin: tuple[float, float] | None = None
        """Where the mission began, once that has been measured."""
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
            bearing_rad=wrapped(state.yaw_rad + state.pan_rad),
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

    def status(self) -> dict[str, Any]:
        return {
            **self.pilot.state.record(),
            "may_move": self.pilot.refusal(Command.MOVE_FORWARD) is None,
            "last_score": self.last_score,
            "last_error": self.last_error,
        }

    def at_travel_limit(self) -> bool:
        """Whether the rover is at the limit and heading further out."""
        if self.origin is None:
            return False
        state = self.pilot.state
        dx_m, dy_m = state.x_m - self.origin[0], state.y_m - self.origin[1]
        outward = dx_m * math.cos(state.yaw_rad) + dy_m * math.sin(state.yaw_rad) > 0
        return outward and math.hypot(dx_m, dy_m) >= self.config.limits.radius_m
