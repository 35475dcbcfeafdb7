"""An embedded rover that keeps its true track, by which a campaign judges checks."""

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.camera import CaptureResult
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.audit.check_judge import Moment


class TrackedRover(EmbeddedRover):
    def __init__(self, config: Config, *, seed: int) -> None:
        super().__init__(config, seed=seed)
        self.track: list[Moment] = []
        """The true state at each tick, and each sound picture."""

    def step(self, dt_s: float) -> None:
        self._note(None)
        super().step(dt_s)

    def _expose(self, *, waited_s: float) -> CaptureResult | None:
        result = super()._expose(waited_s=waited_s)
        if result is not None and result.ok and self.body.mast_up:
            self._note(result.score)
        return result

    def _note(self, score: float | None) -> None:
        """A jump of the pose counts from the first reading that shows it. Nobody can know of it before."""
        body = self.body
        arm = self.arm.pose if self.arm else None
        moment = Moment(
            body.x_m - self.unseen_jump_m, body.y_m, body.yaw_rad, body.mast, body.path_m, score, arm
        )
        if score is not None or not self.track or moment != self.track[-1]:
            self.track.append(moment)
