"""`go_to` on a base with `robot.base.navigate`: each corner of our route is a goal of that action."""

import math

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from curiosity_bt.behaviors.go_to import ARRIVED_M, FindWay, GoTo, Route
from curiosity_bt.behaviors.leaf import BaseLeaf
from curiosity_bt.behaviors.legs import bearing_rad
from curiosity_bt.rover.navigation import navigation_failed
from curiosity_bt.rover.protocol import RosCall
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import Command, RoverState

_OFF_M = 2 * ARRIVED_M


class Navigate(BaseLeaf):
    """Any stop cancels the goal. After a pause or a silence it is sent again.

    Only the measured pose says that the robot has arrived.
    """

    moves = drives = True

    def __init__(self, route: Route) -> None:
        super().__init__("Navigate", Command.NAVIGATE)
        self._route = route

    def begin(self) -> None:
        self._goal: RosCall | None = None
        self._before: RoverState | None = None
        self._error: Reason | None = None

    def step(self, state: RoverState) -> Status:
        context, pilot, corners = self.context, self.context.pilot, self._route.corners
        context.record.travel.add(self._before or state, state)
        self._before = state
        if state.silent or self._error or not corners:
            pilot.release(self)
        if not pilot.driving:
            self._goal = None
            if state.silent or pilot.stopping:
                self.feedback_message = "holding: the rover is silent" if state.silent else "stopping"
                return Status.RUNNING
            if self._error or not corners:
                return self.fail(self._error) if self._error else Status.SUCCESS
        if reason := pilot.drive(Command.NAVIGATE, self):
            return self.refuse(reason)
        self._commanded = self._route.is_begun = True
        context.mover, away_m = self, math.dist(state[:2], corners[0])
        self.feedback_message = f"{away_m:.1f} m to X {corners[0][0]:.1f}, Y {corners[0][1]:.1f}"
        if self._goal is None:
            if not pilot.awaits_reply:  # The adapter has allowed it, and would cancel it.
                self._goal = pilot.rover.navigate(*corners[0], self._heading_rad(state))
        elif (answer := self._goal.poll()) is not None:
            self._goal, self._error = None, answer[1]
            if not self._error and away_m > _OFF_M:
                self._error = navigation_failed(f"it reports success {away_m:.1f} m from its goal")
            del corners[0]
        return Status.RUNNING

    def terminate(self, new_status: Status) -> None:
        self.context.pilot.release(self)

    def _heading_rad(self, state: RoverState) -> float:
        """At a corner it faces the next."""
        corner, *later = self._route.corners
        if later:
            return bearing_rad(corner, later[0])
        return bearing_rad(state[:2], corner) if self._route.heading_rad is None else self._route.heading_rad


def navigate_to(**goal: float) -> list[Behaviour]:
    """Nav2's tolerances may be wider than ours, so `GoTo` does what is left."""
    go_to = GoTo(**goal)
    return [FindWay(go_to.route), Navigate(go_to.route), go_to]
