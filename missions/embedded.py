"""Runs a mission on the embedded rover, on virtual time."""

import contextlib
import time
from collections.abc import Callable, Sequence

from curiosity_bt.config.errors import describe
from curiosity_bt.config.schema import Config
from curiosity_bt.rover.interlock import RULE, Clause
from curiosity_bt.rover.pilot import Pilot
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.orders import Orders
from curiosity_bt.trees.supervisor import ABORTED, Supervisor

_SETTLE_S = 7.0  # Longer than any motion of the mast.
_LONGEST_SETTLE_S = 30.0


class EmbeddedMission:
    """A new rover, a supervisor for it, and one mission, already started."""

    def __init__(
        self,
        orders: Orders,
        trace: Trace,
        *,
        approver: Approver | None = None,
        rule: Sequence[Clause] = RULE,
        rover: EmbeddedRover | None = None,
    ) -> None:
        self.rover = rover or EmbeddedRover(orders.config, seed=orders.seed)
        self.supervisor = Supervisor(Pilot(self.rover, orders.config.safety, rule=rule), approver=approver)
        self.period_s = 1 / orders.config.tree.rate_hz
        self.mission = self.supervisor.start(orders, trace)

    def step(self) -> None:
        """One tick, and the rover's time until the next."""
        self.supervisor.tick()
        self.rover.step(self.period_s)

    def run(self, *, speed: float | None = None, interrupted: Callable[[], bool] | None = None) -> Event:
        """Ticks until the mission is over, and returns its SUMMARY.

        `speed` paces it: 1 is real time. `interrupted` is asked before each tick, and aborts the mission.
        Whatever is raised meanwhile, the rover is stopped and the run closed before it is passed on.
        """
        try:
            return self._run(speed, interrupted)
        except BaseException as error:
            self._wind_up(error)
            raise

    def _run(self, speed: float | None, interrupted: Callable[[], bool] | None) -> Event:
        mission, supervisor = self.mission, self.supervisor
        due_s = time.monotonic()
        while mission.summary is None:
            if interrupted and mission.ending is None and interrupted():
                supervisor.abort()
            self.step()
            if speed:
                due_s = max(due_s + self.period_s / speed, time.monotonic())
                time.sleep(max(0.0, due_s - time.monotonic()))
            supervisor.wait(0.0 if speed and speed <= 1 else self.period_s)
        return mission.summary

    def _wind_up(self, error: BaseException) -> None:
        is_asked_for = isinstance(error, KeyboardInterrupt | SystemExit)
        reason = ABORTED if is_asked_for else f"The run raised {describe(error)}"
        try:
            with contextlib.suppress(Exception):  # The first error is the one to pass on.
                if not is_asked_for and self.mission.summary is None:
                    self.mission.fail(reason, outside=True)
                self.supervisor.abort(reason)
                self._run(None, None)
        finally:
            self.supervisor.close_at_once(reason)

    def settle(self) -> bool:
        """Lets late commands land and the mast come to rest. Returns whether the rover then stands still.

        The rover is left alone, unless the mission's stop is still going on, or a stall hides a lost one.
        """
        rover, began = self.rover, self.rover.now()
        while (past_s := rover.now().since(began)) < _SETTLE_S - 1e-3 or (
            past_s < _LONGEST_SETTLE_S and (rover.has_commands_in_transit or self._is_being_stopped())
        ):
            if self.supervisor.pilot.stopping or rover.hidden.stop_is_hidden:
                self.supervisor.tick()
            rover.step(self.period_s)
        return rover.body.speed_mps == rover.body.target_mps == 0

    def _is_being_stopped(self) -> bool:
        is_hidden_or_landing = self.rover.hidden.stop_is_hidden or self.rover.body.target_mps == 0
        return is_hidden_or_landing and self.rover.body.speed_mps > 0

    def ends_still(self) -> bool:
        """Like `settle`, but wheels that stay stalled count as still even if that hides a lost stop."""
        return self.settle() or (self.rover.hidden.stop_is_hidden and self.rover.body.speed_mps == 0)

    def config_to_go_on(self) -> Config:
        """The config for a new rover that takes up where this one has settled, with the faults that last."""
        is_still = self.settle()
        body, config = self.rover.body, self.mission.orders.config
        start = {
            "start_x_m": body.x_m,
            "start_y_m": body.y_m,
            "start_yaw_rad": body.yaw_rad,
            "start_mast": "stowed" if body.mast_stowed else "deployed" if body.mast_up else "halfway",
            "start_pan_rad": body.pan_rad,
            "start_rolling": not is_still,
            "faults": self.rover.schedule.remaining(self.rover.now().wall_s),
        }
        return config.model_copy(update={"sim": config.sim.model_copy(update=start)})
