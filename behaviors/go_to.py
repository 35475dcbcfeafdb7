"""Turns and drives to a point, and aims again as it goes."""

import math
from collections.abc import Callable

from py_trees.common import Status
from py_trees.composites import Selector
from py_trees.decorators import Decorator, EternalGuard

from curiosity_bt.behaviors.context import Failure
from curiosity_bt.behaviors.leaf import Attached
from curiosity_bt.behaviors.move import Drive, Motion, Turn
from curiosity_bt.behaviors.route import MISS_M, Point, clearance_m, faces, is_ahead, offset, routes
from curiosity_bt.behaviors.travel import pose_text
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import TURN_RADIUS_M, RoverState
from curiosity_bt.safety.travel_limit import Side

ARRIVED_M = 0.48
"""A little less than the 0.5 m that is promised."""
_STOPPING_M = 0.05
_MOST_LEGS = 30
_MOST_TURNED_DEG = 900.0
_TRUSTED_DEG = 15.0  # Skidding spoils a radius that is measured over less.


class _Approach(Drive):
    """Drives `amount`. If it is aimed, it ends beside the point, or when the aim has drifted."""

    is_aimed = True

    def __init__(self, point: Point) -> None:
        super().__init__(distance_m=1)
        self.name, self._point = "Drive", point

    def _is_there(self, state: RoverState) -> bool:
        ahead_m, left_m = offset(state, self._point)
        if not self.is_aimed:
            return super()._is_there(state)
        if self.context.config.robot.is_differential:
            return ahead_m <= _STOPPING_M or not faces(ahead_m, left_m, slack=2)
        return ahead_m <= _STOPPING_M or not is_ahead(ahead_m, left_m, slack=1.4)


class _Aim(Turn):
    """Turns until the rover faces the point, has passed it, or finds that its arc is too wide for it."""

    def __init__(self, point: Point, direction: Side) -> None:
        super().__init__(direction=direction, angle_deg=400)
        self.name, self._point, self._sign = f"Turn {direction}", point, 1 if direction == "left" else -1
        self.turned_deg = 0.0

    def begin(self) -> None:
        super().begin()
        self._was_in_front = False

    def terminate(self, new_status: Status) -> None:
        super().terminate(new_status)
        self.turned_deg += self._done if new_status is Status.SUCCESS else 0.0

    def _is_there(self, state: RoverState) -> bool:
        ahead_m, left_m = offset(state, self._point)
        aside_m, radius_m = left_m * self._sign, self.context.progress.turning_radius.radius_m
        if self.context.config.robot.is_differential:
            return ahead_m > 0 and aside_m <= 0.04 * ahead_m  # It turns a little further while it stops.
        has_passed = ahead_m <= _STOPPING_M and aside_m < (radius_m or math.inf)  # Not across the circle.
        if self._was_in_front and (aside_m <= 0 or has_passed):
            return True
        self._was_in_front = ahead_m > _STOPPING_M and aside_m > 0
        if radius_m and self._done >= _TRUSTED_DEG:
            # Early in a long arc, another way costs little. Later, only a clear miss is worth that.
            is_early = self._done < 90 and (ahead_m < 0 or aside_m > radius_m)
            if clearance_m(ahead_m, aside_m, radius_m) < (-MISS_M if is_early else -1 - radius_m / 10):
                return True
        return super()._is_there(state)

    def _progress(self, state: RoverState) -> str:
        return f"{self._done:.0f} deg"


class _Leg(EternalGuard):
    """Runs its motion while that is the one that `GoTo` has chosen."""

    def __init__(self, motion: Motion, chosen: Callable[[], Motion | None]) -> None:
        super().__init__(motion.name, motion, lambda: chosen() is motion)
        self.blackboards.pop().unregister()


class GoTo(Decorator, Attached):
    """Runs one leg after another, each to a standstill. The mast must be stowed.

    It plans each leg on the measured pose and turning radius. It gives up after two and a half circles.
    """

    def __init__(self, *, x_m: float, y_m: float) -> None:
        if not math.isfinite(x_m + y_m):
            raise ValueError("GoTo: x_m and y_m must be finite")
        self._point = point = (x_m, y_m)
        self._drive, self._turns = _Approach(point), {1: _Aim(point, "left"), -1: _Aim(point, "right")}
        self._leg: Motion | None = None
        legs = [_Leg(each, lambda: self._leg) for each in (*self._turns.values(), self._drive)]
        super().__init__(f"Go to X {x_m:g}, Y {y_m:g}", Selector("Leg", True, legs))

    def initialise(self) -> None:
        self._legs, self._notes, self._leg = 0, len(self.context.record.notes), None
        self._turned_before_deg = self._turned_deg

    def update(self) -> Status:
        record, state = self.context.record, self.context.pilot.state
        away_m = math.dist(state[:2], self._point)
        self.feedback_message = f"{away_m:.1f} m to go"
        if self._leg is not None and self.decorated.status is not Status.SUCCESS:
            return self.decorated.status
        can_get_nearer = not self._legs and away_m > MISS_M and is_ahead(*offset(state, self._point))
        if away_m <= ARRIVED_M and not (can_get_nearer or state.stale):
            where = f"arrived at {pose_text(state)}, {away_m:.2f} m from the point"
            record.notes[self._notes :] = [f"{where}, after a path of {record.travel.path_m:.1f} m"]
            return Status.SUCCESS
        if isinstance(leg := self._next_leg(state), Motion):
            self._legs, self._leg = self._legs + 1, leg
            leg.start_anew()
            return Status.RUNNING
        self.feedback_message = reason = Reason("out_of_reach", f"Out of reach: {leg}")
        record.add_failure(Failure(self.name, reason))
        record.is_free = not self._legs
        return Status.FAILURE

    @property
    def _turned_deg(self) -> float:
        return sum(turn.turned_deg for turn in self._turns.values())

    def _next_leg(self, state: RoverState) -> Motion | str:
        """The leaf to run, or why the point is out of reach."""
        context = self.context
        limit_m, centre = context.config.limits.radius_m, context.limit.origin or (state.x_m, state.y_m)
        radius_m = context.progress.turning_radius.radius_m or TURN_RADIUS_M
        if (from_centre_m := math.dist(self._point, centre)) > limit_m:
            return (
                f"the point is {from_centre_m:.1f} m from the start, past the travel limit of {limit_m:g} m"
            )
        for guard in (each for each in context.pilot.guards.all if each.excludes(*self._point)):
            return f"the guard {guard.name} forbids that place"
        if self._legs >= _MOST_LEGS or self._turned_deg - self._turned_before_deg > _MOST_TURNED_DEG:
            return f"the rover keeps missing the point, and is now at {pose_text(state)}"
        if context.config.robot.is_differential:
            ahead_m, left_m = offset(state, self._point)
            return self._drive if faces(ahead_m, left_m) else self._turns[1 if left_m > 0 else -1]
        is_outside = math.dist(state[:2], centre) >= limit_m  # From there, the limit knows the way back.
        # If no sure way fits the limit, the rover may try a close one. Skidding may overstate the radius.
        for share, margin in ((1.0, 0.1), (1.0, 0.0), (0.9, 0.0)):
            found = routes(state, self._point, radius_m=radius_m * share, centre=centre, margin=margin)
            if ways := [way for way in found if is_outside or way.farthest_m <= limit_m]:
                break
        else:
            return f"on a turning radius of {radius_m:g} m, each way to the point passes the travel limit"
        if ways[0].straight_m:
            self._drive.amount, self._drive.is_aimed = ways[0].straight_m, not ways[0].side
            return self._drive
        return self._turns[ways[0].side]
