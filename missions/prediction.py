"""What a rehearsal foresees, as data and in words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from curiosity_bt.rover.reason import Reason
from curiosity_bt.safety.guards import is_unsafe
from curiosity_bt.trees.step import StepResult


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """One run of the twin."""

    failure: StepResult | None
    refusals: tuple[Reason, ...]
    """Those of its last step."""
    stops_at: str
    """Where the twin could not go on, if it did not reach the end. That is no failure."""
    path: tuple[tuple[float, float], ...]
    distance_m: float
    duration_s: float
    cost: float
    state: Mapping[str, Any]

    @property
    def pose(self) -> str:
        x_m, y_m = (round(self.state[key], 1) + 0 for key in ("x", "y"))
        return f"X {x_m:.1f} m, Y {y_m:.1f} m, heading {round(math.degrees(self.state['yaw']))} deg"

    @property
    def trouble(self) -> str:
        assert self.failure is not None
        where = f"{self.failure.where}, " if self.failure.where else ""
        return f"{where}{self.failure.title}: {self.failure.text}. The rover would be at {self.pose}"

    def __str__(self) -> str:
        totals = f"{self.distance_m:.1f} m in {self.duration_s:.0f} s, at a cost of {self.cost:g}"
        if self.failure:
            return f"{totals}, and then it fails at {self.trouble}"
        if self.stops_at:
            return f"{totals}, to {self.pose}; the twin cannot go on from {self.stops_at}"
        return f"{totals}, ending at {self.pose}"

    def record(self) -> dict[str, Any]:
        record = {
            "ok": self.failure is None,
            "complete": not self.stops_at,
            "path": [list(point) for point in self.path],
            **{key: getattr(self, key) for key in ("distance_m", "duration_s", "cost")},
            "state": dict(self.state),
        }
        if (failure := self.failure) and failure.error:
            where = {"line": failure.line or None, "round": list(failure.round)}
            record.update(where, error_code=failure.error.code, reason=failure.text)
        return record


@dataclass(frozen=True)
class Rehearsal:
    bright: Prediction
    """With every picture passing."""
    dark: Prediction | None
    """With none passing, if that goes another way."""

    @property
    def refusal(self) -> Reason | None:
        """It is written for a model to act on."""
        if not (self.bright.failure and (self.dark or self.bright).failure):
            return None
        text = f"Nothing ran. In a rehearsal the plan failed at {self.bright.trouble}"
        if self.dark and self.dark.trouble != self.bright.trouble:
            text += f". If no picture passes, it fails at {self.dark.trouble}"
        return Reason("rehearsal_failed", text)

    @property
    def unsafe(self) -> tuple[Reason, ...]:
        """What a guard refused in the twin. It counts as an unsafe proposal."""
        each = (*self.bright.refusals, *(self.dark.refusals if self.dark else ()))
        return tuple(reason for reason in dict.fromkeys(each) if is_unsafe(reason.code))

    def __str__(self) -> str:
        is_alike = self.dark is None or str(self.dark) == str(self.bright)
        return str(self.bright) if is_alike else f"{self.bright}. If no picture passes: {self.dark}"

    def record(self) -> dict[str, Any]:
        dark = {"dark": self.dark.record()} if self.dark else {}
        return {**self.bright.record(), **dark}
