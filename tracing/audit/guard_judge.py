"""Judges declared guards again, for `audit` and the embedded rover. It shares no code with the guards."""

import cmath
import math
from collections.abc import Mapping

from curiosity_bt.config.schema.guards import GuardRule

ACTIONS = {
    **dict.fromkeys(("move_forward", "move_backward", "turn_left", "turn_right", "own_drive"), "drive"),
    **dict.fromkeys(("mast_open", "mast_close", "mast_rotate"), "mast"),
    **dict.fromkeys(("open_arm", "close_arm"), "arm"),
    "capture": "capture",
}
_SLACK_M = 0.002
_SLACK_IN_BREACH_M = 0.1


def is_broken(rule: GuardRule, poses: Mapping[str, object], signals: Mapping[str, float | None]) -> bool:
    """Whether a guard on a part or a signal forbids its actions now."""
    if rule.part is not None:
        return poses.get(rule.part) != rule.pose
    if rule.signal is None:
        return False
    value = signals.get(rule.signal)
    is_low = value is None or (rule.at_least is not None and value < rule.at_least - 1e-4)
    return is_low or (value is not None and rule.at_most is not None and value > rule.at_most + 1e-4)


class ZoneJudge:
    """Follows the rover, and tells when it enters the forbidden side, or goes deeper into it."""

    def __init__(self, rule: GuardRule) -> None:
        self._rule = rule
        self._allowed_m: float | None = None
        self.depth_m = 0.0
        self._centre, self._clear_m = 0j, 0.0  # A circle that lies wholly on the allowed side.

    def excuse(self) -> None:
        """Allows whatever depth the rover reaches until it next stands, as after a jump of its pose."""
        self._allowed_m = None

    def is_breached(self, x_m: float, y_m: float, *, is_moving: bool) -> bool:
        """True once for each motion that breaks the guard."""
        place, depth_m = complex(x_m, y_m), 0.0
        if abs(place - self._centre) >= self._clear_m:
            self._centre, self._clear_m = place, -self._depth_m(place)
            depth_m = max(0.0, -self._clear_m)
        elif self._allowed_m == 0:
            return False
        self.depth_m = depth_m
        if self._allowed_m is None:
            self._allowed_m = None if is_moving else depth_m
            return False
        if depth_m > self._allowed_m + (_SLACK_IN_BREACH_M if self._allowed_m else _SLACK_M):
            self.excuse()
            return True
        self._allowed_m = min(self._allowed_m, depth_m)
        return False

    def _depth_m(self, place: complex) -> float:
        zone = self._rule.keep_out or self._rule.keep_in
        assert zone is not None
        if zone.polygon is None:
            inside_m = (zone.radius_m or 0) - abs(place - complex(zone.x_m or 0, zone.y_m or 0))
        else:
            corners = [complex(*corner) - place for corner in zone.polygon]
            pairs = [
                (one, other)
                for one, other in zip(corners, [*corners[1:], corners[0]], strict=True)
                if one != other
            ]
            edge_m = min(
                abs(one + (other - one) * min(1, max(0, (-one / (other - one)).real))) for one, other in pairs
            )
            winding = sum(cmath.phase(other / one) for one, other in pairs) if edge_m else 0.0
            inside_m = edge_m if abs(winding) > math.pi else -edge_m
        return inside_m if self._rule.keep_out else -inside_m
