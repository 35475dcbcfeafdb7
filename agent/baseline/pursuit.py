"""The baseline's next step towards a check."""

import math
from collections.abc import Container

from curiosity_bt.agent.baseline.wording import capture, move, say
from curiosity_bt.agent.planner import Briefing, Decision
from curiosity_bt.behaviors import checks
from curiosity_bt.behaviors.go_to import ARRIVED_M
from curiosity_bt.rover.vocabulary import Mast, wrapped

_LONGEST_DRIVE_M = 10.0
_LAST = ("travelled", "at", "heading", "mast", "arm")
"""These are taken after the ordered checks, and in this order, since a drive needs the mast stowed."""


def next_check(briefing: Briefing) -> checks.Check | None:
    unmet = [verdict.check for verdict in briefing.checks if not verdict.ok]
    return min(unmet, key=lambda check: _LAST.index(check.name) if check.name in _LAST else -1, default=None)


def travel_left_m(briefing: Briefing) -> float:
    """How much further the checks let the rover go."""
    limits = (each.check.max_m for each in briefing.checks if isinstance(each.check, checks.Travelled))
    return min((most_m for most_m in limits if most_m is not None), default=math.inf) - briefing.path_m


def next_step(check: checks.Check, briefing: Briefing, offered: Container[str]) -> Decision | None:
    """None if it knows no way. A search for light is the planner's."""
    state, why = briefing.state, ("check", check)

    def go_to(x_m: float, y_m: float) -> Decision | None:
        can_help = "go_to" in offered and math.dist(state[:2], (x_m, y_m)) > ARRIVED_M
        return say(briefing, why, "go_to", x_m=x_m, y_m=y_m) if can_help else None

    def drive(distance_m: float) -> Decision:
        return move(briefing, why, "drive", distance_m=min(round(distance_m + 0.01, 2), _LONGEST_DRIVE_M))

    match check:
        case checks.At() | checks.Visited():
            return go_to(check.x_m, check.y_m)
        case checks.Mast():
            return say(briefing, why, "close_mast" if check.state == "stowed" else "open_mast")
        case checks.Arm():
            return say(briefing, why, "close_arm" if check.state == "stowed" else "open_arm")
        case checks.Travelled() if briefing.path_m < check.min_m:
            return drive(check.min_m - briefing.path_m)
        case checks.Heading() if state.mast is Mast.NONE or not any(
            isinstance(each.check, checks.At) for each in briefing.checks
        ):
            left_deg = math.degrees(wrapped(math.radians(check.deg) - state.yaw_rad))
            return move(
                briefing,
                why,
                "turn",
                direction="left" if left_deg > 0 else "right",
                angle_deg=max(0.1, round(abs(left_deg), 1)),
            )
        case checks.Pictures():
            if check.place and math.dist(state[:2], check.place) > check.within_m:
                return go_to(*check.place)
            last = briefing.captures[-1] if briefing.captures else None
            gap_m = math.dist(state[:2], (last.x_m, last.y_m)) if last else math.inf
            return drive(check.apart_m - gap_m) if gap_m < check.apart_m else capture(briefing, why)
    return None
