"""How far from its start the rover may go."""

import math
from typing import Literal

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, RoverState, distance_between, wrapped
from curiosity_bt.safety.guard import BaseGuard, Request

Side = Literal["left", "right"]
LEAST_TURN_DEG = 2.0
"""A turn that gains less than this over a long path has no effect."""
_HEAD_ON_RAD = math.radians(15)


class TravelLimit(BaseGuard):
    """Outside its circle, the rover may only head back, or turn to do so.

    The centre is where the first mission began, so missions own this guard, and the leaves that drive ask it.
    """

    name = "travel limit"
    reason = Reason("travel_limit", "Travel limit reached")
    hazard = "past the travel limit"
    requests: frozenset[Request] | None = frozenset()

    def __init__(self, config: Config) -> None:
        self.config = config
        self.origin: tuple[float, float] | None = None
        """The centre, once that has been measured."""
        self._began_outside = False
        self._way_back: Side | None = None
        self._turned: RoverState | None = None  # Where the way back last changed the heading.
        self._leads_nowhere = False

    def begin_turn(self, state: RoverState) -> None:
        """With no reverse, the way back is an arc that first leads further out. It may begin only outside."""
        self._began_outside = self._is_outside(state)

    def refuses(self, request: Request, state: RoverState) -> bool:
        if self.config.robot.is_differential and request in (Command.TURN_LEFT, Command.TURN_RIGHT):
            return False
        if not (self._is_outside(state) and self._faces_out(state) != (request is Command.MOVE_BACKWARD)):
            self._way_back, self._turned, self._leads_nowhere = None, None, False
            return False
        if request not in (Command.TURN_LEFT, Command.TURN_RIGHT) or not self._began_outside:
            return True
        return not self._take_way_back(state, "left" if request is Command.TURN_LEFT else "right")

    def violated(self, state: RoverState) -> bool:
        """For a drive that no leaf watches. It has no way back, so it may only head inwards."""
        if state.drive in (None, Command.TURN_LEFT, Command.TURN_RIGHT) or state.told_to_move:
            return False
        return self._is_outside(state) and self._faces_out(state) != (state.drive is Command.MOVE_BACKWARD)

    def _faces_out(self, state: RoverState) -> bool:
        return abs(self._off_outward_rad(state)) < math.pi / 2

    def _is_outside(self, state: RoverState) -> bool:
        return self.origin is not None and math.dist(self.origin, state[:2]) >= self.config.limits.radius_m

    def ways_back(self, state: RoverState) -> tuple[Side, ...]:
        """The shorter way round. Head-on, both are about as short."""
        if self._leads_nowhere:
            return ()
        if self._way_back is not None:
            return (self._way_back,)
        off_rad = self._off_outward_rad(state)
        return ("left", "right") if abs(off_rad) <= _HEAD_ON_RAD else ("left",) if off_rad > 0 else ("right",)

    def _take_way_back(self, state: RoverState, side: Side) -> bool:
        """Whether this turn leads back.

        The rover must then keep to that side, or it could zigzag outwards. And it must really turn within
        a limited path, however many turns that takes, or each of them would only carry it further out.
        """
        turned = self._turned
        if turned is None or abs(math.degrees(wrapped(state.yaw_rad - turned.yaw_rad))) >= LEAST_TURN_DEG:
            self._turned = turned = state
        self._leads_nowhere = distance_between(turned, state) > 3 * self.config.tree.turn_check_m
        if side not in self.ways_back(state):
            return False
        self._way_back = side
        return True

    def _off_outward_rad(self, state: RoverState) -> float:
        """How far to the left of straight out the rover heads."""
        x_m, y_m = self.origin or (0.0, 0.0)
        return wrapped(state.yaw_rad - math.atan2(state.y_m - y_m, state.x_m - x_m))
