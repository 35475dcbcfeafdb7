"""A part of the embedded rover. Like the demo's arm, it takes 4 s to any pose, if its timeout allows."""

from collections.abc import Container

from curiosity_bt.config.schema.robot import Part, is_near

_DURATION_S = 4.0


class SimPart:
    def __init__(self, name: str, part: Part, start: str | None) -> None:
        self._part, self._jam = part, f"{name}_jam"
        first, second, *_ = part.poses.values()
        between = (0.0,) * len(first)
        if part.pose_at(between) != "between":
            between = tuple((one + other) / 2 for one, other in zip(first, second, strict=True))
        self.angles_rad = part.poses.get(start, between) if start else first
        self.is_moving = False
        """Whether it moved in the last step, other than to settle within its tolerance."""
        self._target, self._left_s = self.angles_rad, 0.0

    @property
    def pose(self) -> str:
        return self._part.pose_at(self.angles_rad)

    def go_to(self, pose: str) -> None:
        self._target, self._left_s = self._part.poses[pose], min(_DURATION_S, self._part.timeout_s / 2)

    def step(self, dt_s: float, faults: Container[str]) -> None:
        """A jammed part keeps its trajectory, and goes on with it when it comes free."""
        self.is_moving = False
        if self._left_s > 0 and self._jam not in faults:
            self.is_moving = not is_near(self.angles_rad, self._target, self._part.tolerance_rad)
            share, pairs = min(1.0, dt_s / self._left_s), zip(self.angles_rad, self._target, strict=True)
            self.angles_rad = tuple(now + (target - now) * share for now, target in pairs)
            self._left_s -= dt_s
