"""The legs of a route. Each ends on the measured pose, or early when the route must be found again."""

import math

from py_trees.common import Status

from curiosity_bt.behaviors.move import Drive, Motion, Turn
from curiosity_bt.behaviors.way_out import radius_of
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import RoverState, wrapped
from curiosity_bt.safety.chart import Chart, Point, Pose

_STOPPING_S = 0.14  # A rover goes on for about this long after it is seen to be there.
_ON_COURSE_M = 0.2
_MOST_AIM_RAD = math.radians(25)
_WIDER = 1.06


def offset(pose: Pose, point: Point) -> Point:
    """How far ahead of the pose, and how far to its left, the point lies."""
    dx_m, dy_m, cos, sin = point[0] - pose[0], point[1] - pose[1], math.cos(pose[2]), math.sin(pose[2])
    return dx_m * cos + dy_m * sin, dy_m * cos - dx_m * sin


def bearing_rad(start: Point, point: Point) -> float:
    return math.atan2(point[1] - start[1], point[0] - start[0])


class Leg(Motion):
    """An edge that bars it ends it without a failure. `GoTo` then finds another way, or says why not."""

    trimmed: tuple[float, float] | None = None
    _chart: Chart
    _start: Pose
    barred_by: Reason | None = None

    @property
    def done(self) -> float:
        return self._done

    def _ready(self, amount: float) -> None:
        self.amount, self.barred_by = amount, None
        self._chart, self._start = self.context.pilot.chart, self.context.pilot.state[:3]
        self.start_anew()

    def update(self) -> Status:
        pilot = self.context.pilot
        self._arrived = self._arrived or pilot.chart is not self._chart
        return super().update()

    def precondition(self) -> Reason | None:
        reason = super().precondition()
        if reason is None or not self._is_an_edge(reason):
            return reason
        if not self._arrived:
            self._arrived, self.barred_by = True, reason
        return None

    def _end_early(self, reason: Reason, advice: str) -> Status:
        self._arrived, self.barred_by = True, reason
        self.context.pilot.release(self)
        return Status.RUNNING

    def _succeed(self) -> Status:
        self.feedback_message = self._result()
        return Status.SUCCESS


class Line(Leg, Drive):
    """Drives until it is beside its end, or has strayed from the line to that."""

    def __init__(self) -> None:
        super().__init__(distance_m=1)
        self.name = "Drive"

    def to(self, end: Point) -> "Line":
        start = self.context.pilot.state[:2]
        self._ready(max(math.dist(start, end), 0.01))
        self._course = (*start, bearing_rad(start, end))
        return self

    def _is_there(self, state: RoverState) -> bool:
        along_m, aside_m = offset(self._course, state[:2])
        if self._done > 0 and along_m >= self.amount - max(self._lead, _STOPPING_S * abs(state.speed_mps)):
            return True
        if abs(aside_m) < _ON_COURSE_M / 5:
            return False
        if self.context.config.robot.kind.turns_in_place:  # Aiming again costs it little.
            return abs(aside_m) > min(1.5 * _ON_COURSE_M, self._chart.clearance_m(*state[:2]) / 4)
        return abs(aside_m) > _ON_COURSE_M + 0.03 * (self.amount - along_m)

    def _may_lose_its_way_out(self, state: RoverState) -> bool:
        return False  # It keeps to a route, which has one.


class Arc(Leg, Turn):
    """Turns by its angle. With a point to face, it ends when it does, within some degrees of that angle."""

    def __init__(self, side: int) -> None:
        super().__init__(direction="left" if side > 0 else "right", angle_deg=1)
        self.name, self._side = f"Turn {'left' if side > 0 else 'right'}", side

    def by(self, angle_deg: float, *, facing: Point | None = None) -> "Arc":
        goes_on = self.context.mover is self and self._arrived
        course = self._course if goes_on else ()
        self._earlier = [(path_m - self._travel.path_m, deg - self._done) for path_m, deg in course]
        self._ready(angle_deg)
        self._facing, self._radius_m = facing, radius_of(self.context)
        self._end_rad = self._start[2] + self._side * math.radians(angle_deg)
        return self

    def begin(self) -> None:
        """Arcs in a row to one side are one turn here, so a new search cannot hide that it levels off."""
        super().begin()
        self._course.extendleft(reversed(self._earlier))
        self._earlier.clear()

    def _is_there(self, state: RoverState) -> bool:
        context, aim_rad = self.context, 0.0
        if self._facing:
            aim_rad = self._side * wrapped(bearing_rad(state[:2], self._facing) - self._end_rad)
            aim_rad = max(-_MOST_AIM_RAD, min(_MOST_AIM_RAD, aim_rad))
        if context.config.robot.kind.turns_in_place:
            rate_radps = context.config.robot.base.turn_rate_radps
        else:
            rate_radps = abs(state.speed_mps) / self._radius_m
            if not 1 / _WIDER < radius_of(context) / self._radius_m < _WIDER:
                return True
        lead_deg = max(self._lead, math.degrees(_STOPPING_S * rate_radps))
        return self._done > 0 and self._done >= self.amount + math.degrees(aim_rad) - lead_deg

    def _may_lose_its_way_out(self, state: RoverState) -> bool:
        """Only once it has left the route's circle."""
        ahead_m, left_m = offset(self._start, state[:2])
        off_m = abs(math.hypot(ahead_m, left_m * self._side - self._radius_m) - self._radius_m)
        return off_m > _ON_COURSE_M and super()._may_lose_its_way_out(state)

    def _progress(self, state: RoverState) -> str:
        return f"{self._done:.0f} of {self.amount:.0f} deg"
