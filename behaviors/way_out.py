"""Keeps a way out for a base that cannot turn in place, and says which ways are open."""

import math
from collections.abc import Iterable

from curiosity_bt.behaviors.context import Context
from curiosity_bt.behaviors.travel import pose_text
from curiosity_bt.behaviors.work import Work
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import TURN_RADIUS_M, Command, RoverState, distance_between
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
    return max(1.0, context.progress.turning_radius.radius_m or TURN_RADIUS_M)


def open_ways(context: Context, sides: Iterable[int] = (0, 1, -1)) -> str:
    """Where the rover is, and the motions that the guards allow there."""
    pilot = context.pilot
    commands = (each for each in _WORDS if SIDES.get(each, 0) in sides)
    ways = " or ".join(
        _WORDS[each] for each in commands if not pilot.guards.refusal(each, pilot.state, openly=True)
    )
    return f"at {pose_text(pilot.state)}, " + (f"it may {ways}" if ways else "no drive or turn is open")


class WayOut:
    """Watches one motion. It asks how far that may go, and asks again from the poses that are measured."""

    def __init__(self, context: Context, side: int) -> None:
        self._context, self._side = context, side
        self._basis: tuple[Chart, float] | None = None  # What the last answer holds for.
        self._from, self._room = context.pilot.state, Room(0.0, False)
        self._asked: tuple[Work[Room], RoverState] | None = None
        self._had_one = False

    def allows(self, state: RoverState, left_m: float) -> bool | None:
        """Whether it may go on, with that much to go. None until that is known. Call it once in a tick."""
        context = self._context
        if self._asked and self._asked[0].is_done:
            (work, asked_at), self._asked = self._asked, None
            self._take(work.result(), asked_at)
        basis = (context.pilot.chart, radius_of(context))
        gone_m, room = distance_between(self._from, state), self._room
        due_m = max(room.length_m / 2, _SAMPLE_M / 5) if room.length_m else _AHEAD_M / 4
        if not self._asked and (basis != self._basis or gone_m >= due_m):
            self._had_one = self._had_one and basis == self._basis
            self._basis, (chart, radius_m) = basis, basis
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
