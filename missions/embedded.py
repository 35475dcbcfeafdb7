"""Runs a mission on the embedded rover, on virtual time."""

import time
from collections.abc import Callable, Sequence

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.interlock import RULE, Clause
from curiosity_bt.rover.pilot import Pilot
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.writer import Trace
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.orders import Orders
from curiosity_bt.trees.supervisor import Supervisor

_SETTLE_S = 7.0  # Longer than any motion of the mast.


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
        """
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

    def settle(self) -> bool:
        """Leaves the rover alone until late commands have landed. Returns whether it then stands still."""
        for _ in range(round(_SETTLE_S / self.period_s)):
            self.rover.step(self.period_s)
        return self.rover.body.speed_mps == self.rover.body.target_mps == 0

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
