"""Keeps a way out for a base that cannot turn in place, and says which ways are open."""

import math
from collections.abc import Iterable

from curiosity_bt.behaviors.context import Context
from curiosity_bt.behaviors.travel import pose_text
from curiosity_bt.behaviors.work import Work
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, RoverState, distance_between
from curiosity_bt.safety.chart import Chart, Room
from curiosity_bt.safety.guard import SIDES

NO_WAY_OUT = Reason("no_way_out", "Going on would leave no way out")
_WORDS = {
    Command.MOVE_FORWARD: "drive",
    Command.TURN_LEFT: "turn left",
    Command.TURN_RIGHT: "turn right",
    Command.MOVE_BACKWARD: "reverse",
}
_AHEAD_M = 2.0  # How far one answer reaches.
_SAMPLE_M = 0.25
_MOST_SAMPLES = 200


def radius_of(context: Context) -> float:
    """The measured turning radius, or until there is one, the steering's."""
    return max(1.0, context.progress.turning_radius.radius_m or context.config.robot.kind.turn_radius_m)


def boxed_in_by(context: Context) -> str:
    """The edge that a rover with no way out is heading for."""
    state, radius_m = context.pilot.state, radius_of(context)
    ahead = state.x_m + radius_m * math.cos(state.yaw_rad), state.y_m + radius_m * math.sin(state.yaw_rad)
    guard = min(context.pilot.chart.guards, key=lambda each: each.clearance_m(*ahead))
    edge = "the travel limit (limits.radius_m)" if guard is context.limit else f"the guard {guard.name}"
    lack = "" if context.config.robot.kind.reverses else "has no reverse, and "
    why = f"it {lack}is too near {edge} to turn away"
    if guard.zone and guard.zone.footprint_m:
        why += f" with its footprint of {guard.zone.footprint_m:g} m (robot.base.radius_m)"
    return why


def open_ways(context: Context, sides: Iterable[int] = (0, 1, -1)) -> str:
    """Where the rover is, and the motions that the guards allow there."""
    pilot = context.pilot
    commands = (each for each in _WORDS if SIDES.get(each, 0) in sides)
    refusals = {each: pilot.guards.refusal(each, pilot.state, openly=True) for each in commands}
    if ways := " or ".join(_WORDS[each] for each, refusal in refusals.items() if not refusal):
        return f"at {pose_text(pilot.state)}, it may {ways}"
    edges = [guard.reason for guard in pilot.chart.guards]
    is_boxed_in = all(refusals.get(turn) in edges for turn in (Command.TURN_LEFT, Command.TURN_RIGHT))
    why = f": {boxed_in_by(context)}" if is_boxed_in else ""
    return f"at {pose_text(pilot.state)}, no drive or turn is open{why}"


class WayOut:
    """Watches one motion. It asks how far that may go, and asks again from the poses that are measured."""

    def __init__(self, context: Context, side: int) -> None:
        self._context, self._side = context, side
        self._basis: tuple[Chart, float] | None = None  # What the last answer holds for.
        self._from, self._room = context.pilot.state, Room(0.0, False)
        self._asked: tuple[Work[Room], RoverState] | None = None
        self._had_one = False
        self._seen: tuple[object, ...] = ()  # What the basis was made from. This is quicker to compare.

    def allows(self, state: RoverState, left_m: float) -> bool | None:
        """Whether it may go on, with that much to go. None until that is known. Call it once in a tick."""
        context = self._context
        if self._asked and self._asked[0].is_done:
            (work, asked_at), self._asked = self._asked, None
            self._take(work.result(), asked_at)
        gone_m, room = distance_between(self._from, state), self._room
        scoped, radius_m = context.pilot.guards.scoped, radius_of(context)
        if gone_m < room.length_m / 2 and self._seen == (scoped, context.config, radius_m):
            return True
        basis = chart, _ = context.pilot.chart, radius_m
        due_m = max(room.length_m / 2, _SAMPLE_M / 5) if room.length_m else _AHEAD_M / 4
        if not self._asked and (basis != self._basis or gone_m >= due_m):
            self._had_one = self._had_one and basis == self._basis
            self._basis, self._seen = basis, (dict(scoped), context.config, radius_m)
            asking = (state[:3], self._side, min(max(left_m, _SAMPLE_M), _AHEAD_M), radius_m)
            if chart.is_open:
                self._take(chart.room(*asking), state)
                gone_m, room = 0.0, self._room
            else:
                context.work = work = Work(lambda _: chart.room(*asking))
                self._asked = (work, state)
        if room.length_m:
            return gone_m < room.length_m or None
        if self._asked:
            return (gone_m > 0 and not self._had_one) or None
        return not self._had_one  # A rover that has no way out has none to lose.

    def why_not(self, state: RoverState, left_m: float) -> tuple[Reason, str]:
        """The reason of the guard that the motion was heading for, if any, and what is open."""
        context, (x_m, y_m, yaw_rad) = self._context, state[:3]
        guards, turn_rad = context.pilot.chart.guards, self._side * _SAMPLE_M / radius_of(context)
        advice = f"stopped early to keep a way out: {open_ways(context, self._room.open_sides)}"
        advice += "" if self._room.open_sides else ", but go_to may find a way"
        for _ in range(min(round((left_m + context.config.safety.stop_margin_m) / _SAMPLE_M), _MOST_SAMPLES)):
            yaw_rad += turn_rad
            x_m, y_m = x_m + _SAMPLE_M * math.cos(yaw_rad), y_m + _SAMPLE_M * math.sin(yaw_rad)
            for guard in (each for each in guards if each.clearance_m(x_m, y_m) < 0):
                return guard.reason, advice
        nearest = min(guards, key=lambda guard: guard.clearance_m(x_m, y_m))
        if nearest is context.limit:
            return nearest.reason, advice
        return NO_WAY_OUT, f"near the guard {nearest.name}; {advice}"

    def _take(self, room: Room, state: RoverState) -> None:
        self._room, self._from, self._had_one = room, state, self._had_one or room.has_way_out
