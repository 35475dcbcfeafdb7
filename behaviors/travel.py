"""Where the rover has gone, and how wide it turns."""

import math
from dataclasses import dataclass

from curiosity_bt.config.schema.safety import Safety
from curiosity_bt.rover.vocabulary import NEVER, Instant, RoverState, distance_between, motion_between

_LEAST_ARC_RAD = math.radians(5)
_SWAY_DEG = 0.5


def pose_text(state: RoverState) -> str:
    x_m, y_m = (round(value, 1) + 0 for value in state[:2])  # Adding 0 turns -0.0 into 0.0.
    return f"X {x_m:.1f} m, Y {y_m:.1f} m, heading {round(math.degrees(state.yaw_rad))} deg"


@dataclass
class Travel:
    """The length of a path, and the straight line between its ends."""

    path_m: float = 0.0
    _dx_m: float = 0.0
    _dy_m: float = 0.0

    @property
    def displacement_m(self) -> float:
        return math.hypot(self._dx_m, self._dy_m)

    def add(self, before: RoverState, state: RoverState) -> None:
        dx_m, dy_m, _ = motion_between(before, state)
        self.path_m += math.hypot(dx_m, dy_m)
        self._dx_m += dx_m
        self._dy_m += dy_m

    def __str__(self) -> str:
        return f"path {self.path_m:.1f} m, displacement {self.displacement_m:.1f} m"


@dataclass
class TurningRadius:
    """The mean radius of all the turns so far."""

    earlier_m: float | None = None
    """What earlier missions on this rover measured."""
    _path_m: float = 0.0
    _angle_rad: float = 0.0

    @property
    def radius_m(self) -> float | None:
        """None until the rover has turned far enough to tell."""
        return (
            round(self._path_m / self._angle_rad, 1) if self._angle_rad >= _LEAST_ARC_RAD else self.earlier_m
        )

    def add(self, path_m: float, angle_rad: float) -> None:
        self._path_m += path_m
        self._angle_rad += angle_rad


@dataclass
class Turning:
    """How far the rover has turned in all. A heading that only sways, as with noise, adds nothing."""

    total_deg: float = 0.0
    _left_deg: float = 0.0  # Not yet counted.
    _side: float = 0.0

    def add(self, left_deg: float) -> None:
        self._left_deg += left_deg
        if self._left_deg * self._side > 0 or abs(self._left_deg) > _SWAY_DEG:
            self.total_deg += abs(self._left_deg)
            self._side, self._left_deg = math.copysign(1, self._left_deg), 0.0


class PathDoubt:
    """By how much the path that the poses show may be too long or too short. Call `note` on each tick."""

    def __init__(self) -> None:
        self.undriven_m = 0.0
        """The pose changed by this much while the wheels stood."""
        self.unseen_m = 0.0
        """The wheels may have gone this far while a jump hid it."""
        self._before: RoverState | None = None
        self._ticked = self._rolled = NEVER
        self._rolled_m = 0.0  # Since the pose last changed.

    def note(self, state: RoverState, now: Instant, safety: Safety) -> None:
        if state.may_be_moving or abs(state.speed_mps) > safety.still_speed_mps:
            self._rolled_m += safety.max_speed_mps * min(now.rover_s - self._ticked.rover_s, 1.0)
            self._rolled = now
        self._ticked, before = now, self._before
        if state.stale or (before and state[:2] == before[:2]):
            return
        if before and state.jumps != before.jumps:
            self.unseen_m += self._rolled_m
        elif before and not self._rolled_m and now.since(self._rolled) > safety.state_max_age_s:
            self.undriven_m += distance_between(before, state)
        self._before, self._rolled_m = state, 0.0
