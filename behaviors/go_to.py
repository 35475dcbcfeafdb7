"""Follows a route to a point, and finds it again where the measured pose or turning radius differs."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector
from py_trees.decorators import Decorator, EternalGuard

from curiosity_bt.behaviors.context import Context, Failure
from curiosity_bt.behaviors.leaf import CANNOT_REHEARSE, Attached, BaseLeaf
from curiosity_bt.behaviors.legs import Arc, Leg, Line, bearing_rad, offset
from curiosity_bt.behaviors.parts import CloseMast
from curiosity_bt.behaviors.travel import pose_text
from curiosity_bt.behaviors.way_out import boxed_in_by, radius_of
from curiosity_bt.behaviors.work import Work
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, RoverState, wrapped
from curiosity_bt.safety.chart import Chart, Point, Pose
from curiosity_bt.world.disc import BOXED_IN

if TYPE_CHECKING:
    from curiosity_bt.world import routes_dubins

ARRIVED_M = 0.48
ARRIVED_RAD = math.radians(9.5)
"""A little less than the 0.5 m and 10 degrees that are promised."""
_NEAR_M = 0.3
_FACING_RAD, _TURNED_RAD = math.radians(1), math.radians(15)
_ON_ROUTE_M, _ON_ROUTE_RAD = 0.15, math.radians(2)
_MOST_SEARCHES = 40
_MOST_BARRED = 4  # Legs in a row that an edge has ended at once.
_MOST_CIRCLES = 2.5  # More turning than its first route had.


class Route:
    """The goal, and what is left of the way to it."""

    def __init__(self, point: Point, heading_rad: float | None) -> None:
        self.point, self.heading_rad = point, heading_rad
        self.legs: list[routes_dubins.Leg] = []
        """For a base that drives only forwards."""
        self.corners: list[Point] = []
        """For one that turns in place."""
        self.start: Pose = (math.inf, math.inf, 0.0)
        """Where the next leg should begin."""
        self.basis: tuple[Chart, float] | None = None
        """The chart and the turning radius that it was found for."""
        self.is_begun = False
        """Whether a leg has run."""

    def is_at_the_point(self, state: RoverState) -> bool:
        return math.dist(state[:2], self.point) <= ARRIVED_M

    def heading_off_rad(self, state: RoverState) -> float:
        return 0.0 if self.heading_rad is None else wrapped(self.heading_rad - state.yaw_rad)

    def is_done(self, state: RoverState) -> bool:
        return self.is_at_the_point(state) and abs(self.heading_off_rad(state)) <= ARRIVED_RAD


class FindWay(BaseLeaf):
    """Searches off the tick thread. With no way, a `GoTo` that has not driven costs nothing."""

    def __init__(self, route: Route) -> None:
        super().__init__("Find a way", "status")
        self._route = route

    def begin(self) -> None:
        self._work: Work[Sequence[Any]] | None = None

    def step(self, state: RoverState) -> Status:
        context, route = self.context, self._route
        if self._work is None:
            route.legs, route.corners, route.start = [], [], state[:3]
            route.basis = chart, radius_m = context.pilot.chart, radius_of(context)
            if route.is_done(state):
                return Status.SUCCESS
            if why := self._forbidden(chart):
                return self._fail(_out_of_reach(why))
            if context.config.robot.kind.turns_in_place:
                self._work = Work(lambda _: chart.corners(state[:2], route.point))
            elif chart.clearance_m(*state[:2]) > 0:
                self._work = Work(lambda _: chart.legs(state[:3], route.point, route.heading_rad, radius_m))
            else:
                return Status.SUCCESS  # It must come back over the edge first.
            context.work, self.feedback_message = self._work, "searching"
        elif self._work.is_done:
            if isinstance(found := self._work.result(), str):
                return self._fail(_no_way(context, found))
            (route.corners if context.config.robot.kind.turns_in_place else route.legs).extend(found)
            self.feedback_message = f"{len(found)} leg{'s' * (len(found) != 1)}"
            return Status.SUCCESS
        return Status.RUNNING

    def _forbidden(self, chart: Chart) -> str | None:
        limit_m = self.context.config.limits.radius_m
        for guard in chart.guards:
            if (clearance_m := guard.clearance_m(*self._route.point)) >= 0:
                continue
            if guard is not self.context.limit:
                return f"the guard {guard.name} forbids that place"
            away_m = math.ceil(10 * (limit_m - clearance_m) - 1e-9) / 10
            return f"the point is {away_m:.1f} m from the start, past the travel limit of {limit_m:g} m"
        return None

    def _fail(self, reason: Reason) -> Status:
        self.context.record.is_free = not self._route.is_begun
        return self.fail(reason)


class _Chosen(EternalGuard):
    """Runs its leaf while that is the one that `GoTo` has chosen."""

    def __init__(self, leaf: BaseLeaf, chosen: Callable[[], BaseLeaf | None]) -> None:
        super().__init__(leaf.name, leaf, lambda: chosen() is leaf)
        self.blackboards.pop().unregister()


class GoTo(Decorator, Attached):
    """Goes round the zones to a point, one leg after another, each to a standstill. The mast must be stowed.

    With `heading_deg`, it arrives on that heading.
    """

    def __init__(self, *, x_m: float, y_m: float, heading_deg: float | None = None) -> None:
        if not math.isfinite(x_m + y_m + (heading_deg or 0)):
            raise ValueError("GoTo: x_m, y_m and heading_deg must be finite")
        self.route = Route((x_m, y_m), None if heading_deg is None else math.radians(heading_deg))
        self._find, self._line, self._arcs = FindWay(self.route), Line(), {1: Arc(1), -1: Arc(-1)}
        self._leaf: BaseLeaf | None = None
        leaves = (self._find, *self._arcs.values(), self._line)
        legs = Selector("Leg", True, [_Chosen(each, lambda: self._leaf) for each in leaves])
        heading = "" if heading_deg is None else f", heading {heading_deg:g}"
        super().__init__(f"Go to X {x_m:g}, Y {y_m:g}{heading}", legs)

    def initialise(self) -> None:
        self._leaf, self._searches, self._barred, self._turned_deg = None, 0, 0, 0.0
        self._most_deg = math.inf

    def terminate(self, new_status: Status) -> None:
        self._leaf, self.route.is_begun = None, False

    def update(self) -> Status:
        record, state, last = self.context.record, self.context.pilot.state, self._leaf
        away_m = math.dist(state[:2], self.route.point)
        self.feedback_message = f"{away_m:.1f} m to go"
        if last is not None and self.decorated.status is not Status.SUCCESS:
            return self.decorated.status
        if isinstance(last, Leg):
            self.route.is_begun = True
            if last.barred_by and last.done < last.least_progress:
                self._barred += 1
            elif isinstance(last, Line) or not self.context.config.robot.kind.turns_in_place:
                self._barred = 0
            self._turned_deg += last.done if isinstance(last, Arc) else 0.0
        if state.stale:
            self._leaf = self._find  # The guards refuse it.
        elif not self.route.is_done(state):
            if isinstance(chosen := self._next(state, last), str):
                self.feedback_message = reason = _no_way(self.context, chosen)
                record.add_failure(Failure(self.name, reason))
                record.is_free = not self.route.is_begun
                return Status.FAILURE
            self._leaf = chosen
        elif last is None and _NEAR_M < offset(state[:3], self.route.point)[0] > 0.95 * away_m:
            self._leaf = self._line.to(self.route.point)
        else:
            where = f"arrived at {pose_text(state)}, {away_m:.2f} m from the point"
            record.notes.append(f"{where}, after a path of {record.travel.path_m:.1f} m")
            return Status.SUCCESS
        return Status.RUNNING

    def _next(self, state: RoverState, last: BaseLeaf | None) -> BaseLeaf | str:
        """The leaf to run, or why it gives up."""
        context, route = self.context, self.route
        if isinstance(last, Leg) and self._barred >= _MOST_BARRED:
            return f"every way that it has tried is barred ({last.barred_by})"
        if route.basis == (context.pilot.chart, radius_of(context)):
            choose = self._next_in_place if context.config.robot.kind.turns_in_place else self._next_forwards
            if leg := choose(state, last):
                return leg
        self._searches += 1
        if context.config.robot.kind.turns_in_place and isinstance(last, Line) and last.done > _NEAR_M:
            self._searches -= 1  # Its least turn is some degrees, so on a long way it must often aim again.
        if self._searches > _MOST_SEARCHES or self._turned_deg > self._most_deg:
            return "the rover keeps missing the point"
        return self._find

    def _next_forwards(self, state: RoverState, last: BaseLeaf | None) -> Leg | str | None:
        route = self.route
        if not route.legs:
            return self._back_over_the_edge(state) if last is self._find else None
        if self._most_deg == math.inf:
            self._most_deg = sum(leg.angle_deg for leg in route.legs) + 360 * _MOST_CIRCLES
        leg, *later = route.legs
        off_rad = abs(wrapped(state.yaw_rad - route.start[2]))
        if leg.side:
            is_on_route = math.dist(state[:2], route.start[:2]) < _ON_ROUTE_M and off_rad < _ON_ROUTE_RAD
        else:
            ahead_m, left_m = offset(state[:3], leg.end[:2])
            aside_m = offset(route.start, state[:2])[1]
            is_on_route = ahead_m > 0 and max(abs(left_m), abs(aside_m)) < _ON_ROUTE_M
        if last is not self._find and (not is_on_route or (isinstance(last, Leg) and last.barred_by)):
            return None
        route.legs, route.start = later, leg.end
        if not leg.side:
            return self._line.to(leg.end[:2])
        leads_to_a_line = later and not later[0].side and later[0].length_m > 1
        return self._arcs[leg.side].by(leg.angle_deg, facing=later[0].end[:2] if leads_to_a_line else None)

    def _back_over_the_edge(self, state: RoverState) -> Leg | str:
        """No route begins in a forbidden place. From there, the guards allow only what leads out."""
        refusal = self.context.pilot.refusal
        if (reason := refusal(Command.MOVE_FORWARD)) is None or reason.code not in ("guard", "travel_limit"):
            return self._line.to((state.x_m + math.cos(state.yaw_rad), state.y_m + math.sin(state.yaw_rad)))
        arc = next((each for each in self._arcs.values() if not refusal(each.request)), None)
        return arc.by(15) if arc else "the rover is over an edge, and every motion leads further"

    def _next_in_place(self, state: RoverState, last: BaseLeaf | None) -> Leg | str | None:
        route = self.route
        if route.is_at_the_point(state):
            self._searches += 1
            return self._turn_by(route.heading_off_rad(state)) if self._searches <= _MOST_SEARCHES else None
        if isinstance(last, Line):
            is_there = route.corners and math.dist(state[:2], route.corners.pop(0)) < _ON_ROUTE_M / 2
            if last.barred_by or not is_there:
                return None
        elif last is None and math.dist(state[:2], route.start[:2]) > _ON_ROUTE_M:
            return None
        if not route.corners:
            return None
        off_rad = wrapped(bearing_rad(state[:2], route.corners[0]) - state.yaw_rad)
        # After a turn it drives, however that has ended, since the next would be no more exact.
        if abs(off_rad) < (_TURNED_RAD if isinstance(last, Arc) else 0 if self._barred else _FACING_RAD):
            return self._line.to(route.corners[0])
        return self._turn_by(off_rad)

    def _turn_by(self, left_rad: float) -> Leg:
        return self._arcs[1 if left_rad > 0 else -1].by(abs(math.degrees(left_rad)))


def stow_and_go_to(**goal: float) -> list[Behaviour]:
    """It looks for a way first, so that with none not even the mast moves."""
    go_to = GoTo(**goal)
    return [FindWay(go_to.route), CloseMast(), go_to]


def _no_way(context: Context, why: str) -> Reason:
    """The twin does not skid. After a drive, a rover that does would stand otherwise, and may have one."""
    if context.is_twin and context.mover and context.pilot.chart.skid_m(radius_of(context)) > _ON_ROUTE_M:
        return CANNOT_REHEARSE
    if why.startswith(BOXED_IN):
        why += f": {boxed_in_by(context)}"
    return _out_of_reach(f"{why}. The rover is at {pose_text(context.pilot.state)}")


def _out_of_reach(why: str) -> Reason:
    return Reason("out_of_reach", f"Out of reach: {why}")
