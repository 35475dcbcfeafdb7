"""Tells a localiser's corrections of the pose from the robot's own motion. It knows nothing of ROS."""

import cmath
from typing import NamedTuple

from curiosity_bt.config.schema.robot import Base
from curiosity_bt.rover.vocabulary import Shift, wrapped

_NOISE = 0.1  # In metres, and in radians.


class Spot(NamedTuple):
    """A pose, with X and Y as one complex number."""

    at: complex
    yaw_rad: float
    stamp_s: float

    def step_to(self, other: "Spot") -> tuple[complex, float]:
        """The motion, as the robot sees it from here."""
        return (other.at - self.at) * cmath.rect(1, -self.yaw_rad), wrapped(other.yaw_rad - self.yaw_rad)


class Corrections:
    """Adds up what the pose changed by, beyond the motion.

    The odometry's smooth pose tells that motion. Without one, the robot is taken to keep its last velocity,
    and only a change that no change of speed explains is a correction.
    """

    def __init__(self, base: Base) -> None:
        self._base = base
        self._before: tuple[Spot, Spot | None] | None = None
        self._velocity = (0j, 0.0)
        self.total = Shift()

    def note(self, pose: Spot, smooth: Spot | None) -> None:
        earlier, self._before = self._before, (pose, smooth)
        if earlier is None:
            return
        before, smooth_before = earlier
        step, turn_rad = before.step_to(pose)
        if smooth and smooth_before:
            driven, turned_rad = smooth_before.step_to(smooth)
        elif (dt_s := pose.stamp_s - before.stamp_s) > 0:
            driven, turned_rad = self._velocity[0] * dt_s, self._velocity[1] * dt_s
            if (
                abs(step - driven) <= _NOISE + self._base.speed_mps * dt_s
                and abs(turn_rad - turned_rad) <= _NOISE + self._base.turn_rate_radps * dt_s
            ):
                self._velocity = (step / dt_s, turn_rad / dt_s)
                return
        else:
            return
        shift, turned_by_rad = (step - driven) * cmath.rect(1, before.yaw_rad), wrapped(turn_rad - turned_rad)
        if abs(shift) + abs(turned_by_rad) > 1e-6:  # Less is rounding.
            x_m, y_m, yaw_rad = self.total
            self.total = Shift(x_m + shift.real, y_m + shift.imag, yaw_rad + turned_by_rad)
