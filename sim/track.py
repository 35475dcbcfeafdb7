"""An embedded rover that keeps its true track, by which a campaign judges checks."""

import math

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.camera import CaptureResult
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.audit.track import Moment


class TrackedRover(EmbeddedRover):
    def __init__(self, config: Config, *, seed: int) -> None:
        super().__init__(config, seed=seed)
        self.track: list[Moment] = []
        """The true state at each tick, and each sound picture."""
        self._jumps, self._unshown_m, self._rolled_s = 0, 0.0, 0.0  # The last two since the last pose.

    def step(self, dt_s: float) -> None:
        self._note(None)
        body, pose, began_s = self.body, self.pose(), self.now().rover_s
        before, path_m = (body.x_m, body.y_m), body.path_m
        super().step(dt_s)
        self._unshown_m += max(0.0, math.dist(before, (body.x_m, body.y_m)) - (body.path_m - path_m))
        self._rolled_s += self.now().rover_s - began_s
        if self.pose() is not pose:  # A jump that driving could explain is none: nobody can know of it.
            safety = self.config.safety
            self._jumps += self._unshown_m > safety.jump_m + 2 * safety.max_speed_mps * self._rolled_s
            self._unshown_m = self._rolled_s = 0.0

    def _expose(self, *, waited_s: float) -> CaptureResult | None:
        result = super()._expose(waited_s=waited_s)
        if result is not None and result.ok and self.body.mast_up:
            self._note(result.score)
        return result

    def _note(self, score: float | None) -> None:
        """A jump of the pose counts from the first reading that shows it. Nobody can know of it before."""
        body = self.body
        moment = Moment(
            body.x_m - self.unseen_jump_m,
            body.y_m,
            body.yaw_rad,
            body.mast,
            body.path_m,
            score,
            self.true_poses(),
            time_s=self.now().rover_s,
            jumps=self._jumps,
            bearing_rad=self.config.robot.bearing_rad(body.yaw_rad, body.pan_rad),
            signals={name: self.true_signal(name) for name in self.config.robot.signals},
        )
        if (
            score is None
            and [each._replace(time_s=moment.time_s) for each in self.track[-2:]] == [moment] * 2
        ):
            self.track.pop()  # Of a standstill, only the ends are kept.
        self.track.append(moment)
