"""A goal of the embedded rover's navigation. It knows no obstacles: it turns, drives straight, and turns."""

import math
from typing import Any

from curiosity_bt.config.schema.robot import Base
from curiosity_bt.rover.navigation import NO_PROGRESS, error_text, navigation_failed
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import wrapped
from curiosity_bt.sim.body import VelocityBody

_THERE_M, _FACING_RAD = 0.2, 0.1
_PROGRESS, _PATIENCE_S = 0.05, 10.0  # In metres and radians together.


class SimGoal:
    def __init__(self, body: VelocityBody, base: Base, goal: tuple[float, float, float]) -> None:
        self._body, self._base, self._goal = body, base, goal
        self._answer: tuple[Any, Reason | None] | None = None
        self._is_there = False
        self._mark, self._stuck_s = (body.x_m, body.y_m, body.yaw_rad), 0.0

    def poll(self) -> tuple[Any, Reason | None] | None:
        return self._answer

    def cancel(self) -> None:
        self._end(navigation_failed("its goal was cancelled"))

    def step(self, dt_s: float) -> None:
        if self._answer:
            return
        body, base, (x_m, y_m, yaw_rad) = self._body, self._base, self._goal
        pose = (body.x_m, body.y_m, body.yaw_rad)
        if math.dist(pose, self._mark) > _PROGRESS:
            self._mark, self._stuck_s = pose, 0.0
        self._stuck_s += dt_s
        away_m = math.dist(pose[:2], (x_m, y_m))
        self._is_there = self._is_there or away_m < _THERE_M
        off_rad = wrapped(
            (yaw_rad if self._is_there else math.atan2(y_m - body.y_m, x_m - body.x_m)) - body.yaw_rad
        )
        is_facing = abs(off_rad) < _FACING_RAD
        if self._is_there and is_facing:
            self._end(None)
        elif self._stuck_s > _PATIENCE_S:
            self._end(navigation_failed(error_text(NO_PROGRESS)))
        else:
            turn_radps = math.copysign(min(base.turn_rate_radps, 1.5 * abs(off_rad)), off_rad)
            body.set_velocity(min(base.speed_mps, away_m) * is_facing, turn_radps)

    def _end(self, reason: Reason | None) -> None:
        if not self._answer:
            self._answer = (None, reason)
            self._body.set_velocity(0.0, 0.0)
