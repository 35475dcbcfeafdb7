"""How far from its start the rover may go."""

import math

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import DRIVES, Command, RoverState
from curiosity_bt.safety.guard import SIDES, BaseGuard, Request


class TravelLimit(BaseGuard):
    """A circle that keeps the rover's centre in. It lies round where the first mission began.

    It takes no geometry library, since every mission has it.
    """

    name = "travel limit"
    reason = Reason("travel_limit", "Travel limit reached")
    hazard = "past the travel limit"
    requests: frozenset[Request] | None = DRIVES

    def __init__(self, config: Config) -> None:
        self.config = config
        self.origin: tuple[float, float] | None = None
        """The centre, once that has been measured."""

    def clearance_m(self, x_m: float, y_m: float) -> float:
        return self.config.limits.radius_m - math.dist(self.origin or (x_m, y_m), (x_m, y_m))

    def refuses(self, request: Request, state: RoverState) -> bool:
        return self._leads_out(request, state, self.config.safety.stop_margin_m / 2)

    def violated(self, state: RoverState) -> bool:
        return (
            state.drive is not None
            and self.clearance_m(state.x_m, state.y_m) < 0
            and self._leads_out(state.drive, state, 0.01)
        )

    def _leads_out(self, request: Request, state: RoverState, reach_m: float) -> bool:
        now_m = self.clearance_m(state.x_m, state.y_m)
        if now_m > reach_m or (self.config.robot.kind.turns_in_place and SIDES.get(request)):
            return False
        reach_m *= -1 if request is Command.MOVE_BACKWARD else 1
        x_m, y_m = (
            state.x_m + reach_m * math.cos(state.yaw_rad),
            state.y_m + reach_m * math.sin(state.yaw_rad),
        )
        return self.clearance_m(x_m, y_m) < min(0.0, now_m)
