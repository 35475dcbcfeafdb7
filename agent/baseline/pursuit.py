"""The baseline's next step towards a check."""

import math
from collections.abc import Container
from typing import Any

from curiosity_bt.agent.baseline.wording import capture, move, say
from curiosity_bt.agent.planner import Briefing, Decision
from curiosity_bt.behaviors import checks
from curiosity_bt.behaviors.go_to import ARRIVED_M, ARRIVED_RAD
from curiosity_bt.config.schema.robot import ARM, ARM_COMMANDS
from curiosity_bt.plans.conditions import AllOf, At, Comparison
from curiosity_bt.rover.vocabulary import Mast, wrapped

_LONGEST_DRIVE_M, _LONGEST_TURN_DEG, _LONGEST_WAIT_S = 10.0, 180.0, 3600.0
_LAST = ("turned", "travelled", "at", "heading", "ends", "mast", "part", "lasts")
"""These are taken after the other checks, and in this order, since a drive needs the mast stowed."""
_OF_THE_MAST = {"stowed": "close_mast", "deployed": "open_mast"}


def to_pose(part: str, pose: str) -> tuple[str, dict[str, Any]]:
    """The subtree that brings a part to a pose, and its parameters."""
    names = {"mast": _OF_THE_MAST, ARM: ARM_COMMANDS}.get(part, {})
    return (names[pose], {}) if pose in names else (f"set_{part}", {"state": pose})


def next_check(briefing: Briefing) -> checks.Check | None:
    def turn(check: checks.Check) -> int:
        name = "part" if isinstance(check, checks.InPose) else check.name
        return _LAST.index(name) if name in _LAST else -1

    return min((verdict.check for verdict in briefing.checks if not verdict.ok), key=turn, default=None)


def travel_left_m(briefing: Briefing) -> float:
    """How much further the checks let the rover go."""
    limits = (each.check.max_m for each in briefing.checks if isinstance(each.check, checks.Travelled))
    return min((most_m for most_m in limits if most_m is not None), default=math.inf) - briefing.path_m


class Pursuit:
    """Each of its steps is None where it knows no way. A search for light is the planner's."""

    def __init__(self, check: checks.Check, briefing: Briefing, offered: Container[str]) -> None:
        self._check, self._briefing, self._offered = check, briefing, offered
        self._state, self._why = briefing.state, ("check", check)

    def next_step(self) -> Decision | None:
        match check := self._check:
            case _ if not check.is_placed:
                return None
            case checks.At():
                return self._park((check.x_m, check.y_m))
            case checks.Visits() if check.away_m(*self._state[:2]) <= check.within_m + 0.1:
                return self._drive(2 * check.within_m + 0.3)  # It must leave before it can come again.
            case checks.Visited() | checks.Visits():
                return self._go_to((check.x_m, check.y_m))
            case checks.Mast() | checks.InPose():
                return self._set(check.name, check.state)
            case checks.Heading():
                return self._face(check.deg)
            case checks.Travelled() if self._briefing.path_m < check.min_m:
                return self._drive(check.min_m - self._briefing.path_m)
            case checks.Turned() if self._amount() < check.min_deg:
                return self._turn(check.min_deg - self._amount())
            case checks.Lasts() if self._amount() < check.min_s:
                return self._wait(check.min_s - self._amount())
            case checks.Pictures():
                return self._take(check)
            case checks.Ends() | checks.Sometime():
                return self._bring_about(check)
        return None

    def _bring_about(self, check: checks.Ends | checks.Sometime) -> Decision | None:
        """Places, the poses of parts, and those joined by `and`. The places come first."""
        wanted = check.first.conditions if isinstance(check.first, AllOf) else (check.first,)
        poses = {
            "mast": self._state.mast.value,
            **{name: part.pose for name, part in self._state.parts.items()},
        }
        for each in sorted(wanted, key=lambda each: not isinstance(each, At)):
            match each:
                case At((float() | int() as x_m, y_m)) if (
                    math.dist(self._state[:2], (x_m, y_m)) > each.within_m
                ):
                    return (self._park if check.is_of_the_end else self._go_to)((x_m, y_m))
                case Comparison(part, "==", str(pose)) if poses.get(part, pose) != pose:
                    return self._set(part, pose)
        return None

    def _set(self, part: str, pose: str) -> Decision | None:
        subtree, params = to_pose(part, pose)
        return self._say(subtree, **params)

    def _take(self, check: checks.Pictures) -> Decision | None:
        briefing, here = self._briefing, self._state[:2]
        if check.place and math.dist(here, check.place) > check.within_m:
            return self._go_to(check.place)
        last = briefing.captures[-1] if briefing.captures else None
        if last and (gap_m := math.dist(here, (last.x_m, last.y_m))) < check.apart_m:
            return self._drive(check.apart_m - gap_m)
        if last and check.apart_s and briefing.steps[-1].subtree not in ("wait", "open_mast"):
            return self._wait(check.apart_s)
        if check.target is None:
            return capture(briefing, self._why)
        if math.dist(here, check.target) < ARRIVED_M and not check.place:
            return self._drive(3 * ARRIVED_M)
        return self._say("photograph", **self._named(check.target))

    def _face(self, heading_deg: float) -> Decision | None:
        """A turn on an arc would leave the place where it must end."""
        ends = (each.check for each in self._briefing.checks if each.check.is_of_the_end)
        for check in ends if self._state.mast is not Mast.NONE else ():
            if isinstance(check, checks.At) and check.place:
                return self._park(check.place)
            if isinstance(check, checks.Ends) and isinstance(at := check.first, At):
                return self._park(at.where) if isinstance(at.where, tuple) else None
        return self._turn(math.degrees(wrapped(math.radians(heading_deg) - self._state.yaw_rad)))

    def _park(self, point: tuple[float, float]) -> Decision | None:
        headings = (
            each.check.deg for each in self._briefing.checks if isinstance(each.check, checks.Heading)
        )
        return self._go_to(point, next(headings, None))

    def _go_to(self, point: tuple[float, float], heading_deg: float | None = None) -> Decision | None:
        off_rad = 0.0 if heading_deg is None else wrapped(math.radians(heading_deg) - self._state.yaw_rad)
        if math.dist(self._state[:2], point) <= ARRIVED_M and abs(off_rad) <= ARRIVED_RAD:
            return None
        heading = {} if heading_deg is None else {"heading_deg": heading_deg}
        return self._say("go_to", **self._named(point), **heading)

    def _named(self, point: tuple[float, float]) -> dict[str, Any]:
        """By its name, unless that would also ask for a heading."""
        for name, place in self._briefing.places:
            if place.point == point and place.heading_deg is None:
                return {"place": name}
        return {"x_m": point[0], "y_m": point[1]}

    def _amount(self) -> float:
        """It reads this as a model would, from words such as `lasted 3.0 s`."""
        return float(next(e.measured for e in self._briefing.checks if e.check is self._check).split()[1])

    def _drive(self, distance_m: float) -> Decision:
        distance_m = min(round(distance_m + 0.01, 2), _LONGEST_DRIVE_M)
        return move(self._briefing, self._why, "drive", distance_m=distance_m)

    def _turn(self, left_deg: float) -> Decision:
        angle_deg = max(0.1, min(round(abs(left_deg), 1), _LONGEST_TURN_DEG))
        direction = "left" if left_deg > 0 else "right"
        return move(self._briefing, self._why, "turn", direction=direction, angle_deg=angle_deg)

    def _wait(self, seconds: float) -> Decision | None:
        return self._say("wait", seconds=min(round(seconds + 0.1, 1), _LONGEST_WAIT_S))

    def _say(self, subtree: str, **params: Any) -> Decision | None:
        return say(self._briefing, self._why, subtree, **params) if subtree in self._offered else None
