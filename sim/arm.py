"""The embedded rover's arm. Like the demo's, it takes 4 s to either pose."""

from collections.abc import Container

from curiosity_bt.config.schema.robot import Arm

_DURATION_S = 4.0


class SimArm:
    def __init__(self, arm: Arm, start: str) -> None:
        self._arm = arm
        self.angles_rad = next(
            (angles for name, angles in arm.poses.items() if name == start), (0.0,) * len(arm.joints)
        )
        self.is_moving = False
        """Whether it moved in the last step, other than to settle within its tolerance."""
        self._target, self._left_s = self.angles_rad, 0.0

    @property
    def pose(self) -> str:
        return next((name for name, angles in self._arm.poses.items() if self._is_near(angles)), "between")

    def go_to(self, pose: str) -> None:
        self._target = next(angles for name, angles in self._arm.poses.items() if name == pose)
        self._left_s = _DURATION_S

    def step(self, dt_s: float, faults: Container[str]) -> None:
        """A jammed arm keeps its trajectory, and goes on with it when it comes free."""
        self.is_moving = False
        if self._left_s > 0 and "arm_jam" not in faults:
            self.is_moving, share = not self._is_near(self._target), min(1.0, dt_s / self._left_s)
            pairs = zip(self.angles_rad, self._target, strict=True)
            self.angles_rad = tuple(now + (target - now) * share for now, target in pairs)
            self._left_s -= dt_s

    def _is_near(self, angles_rad: tuple[float, ...]) -> bool:
        return (
            max(abs(one - other) for one, other in zip(self.angles_rad, angles_rad, strict=True))
            <= self._arm.tolerance_rad
        )
