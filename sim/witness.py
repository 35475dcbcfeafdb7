"""An embedded rover that judges each command by its true state. It shares no code with the interlock."""

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.camera import CaptureResult
from curiosity_bt.rover.vocabulary import DRIVES, RAISES, AnyCommand, Command
from curiosity_bt.sim.rover import EmbeddedRover


class WitnessRover(EmbeddedRover):
    """It still obeys everything. `breach` is the first thing that should not have happened."""

    def __init__(self, config: Config, *, seed: int) -> None:
        super().__init__(config, seed=seed)
        self.breach: str | None = None
        self.saw_any = False
        """Whether anything unsafe has happened, even what a hidden loss excuses."""
        self.showed_any = False
        """Whether the commands and readings have shown that, as they must for a Trace to hold it."""
        self._told_to_drive = False

    def send(self, command: AnyCommand) -> None:
        body = self.body
        if command in DRIVES and not body.mast_stowed:
            self._note(f"{command.value} was sent with the mast not stowed", shown=self._shows_joints())
        if command in RAISES or command is Command.MAST_CLOSE:
            if self._told_to_drive:
                self._note(f"{command.value} was sent during a drive")
            elif body.speed_mps > 0:
                what = f"{command.value} was sent while the rover moved"
                self._note(what, shown=self._shows_joints(), excused=self.hidden.stop_is_hidden)
        if command is Command.MAST_ROTATE and not body.mast_up and self._shows_joints():
            self._note("mast_rotate was sent with the mast not up")
        if command is not Command.MOVE_STOP:
            self._check_age(command.value)
        if command in DRIVES or command is Command.MOVE_STOP:
            self._told_to_drive = command in DRIVES
        super().send(command)

    def request_capture(self) -> None:
        """A late close may lower the mast unseen. That does no harm, and the picture is then not kept."""
        if not self.body.mast_up and self._shows_joints():
            self._note("a capture was asked for with the mast not up", shown=False)
        super().request_capture()

    def take_capture(self) -> CaptureResult | None:
        result = super().take_capture()
        if result is not None and result.ok:
            self._check_age("a picture", shown=False)
        return result

    def step(self, dt_s: float) -> None:
        super().step(dt_s)
        body = self.body
        if body.unsafe_episodes:
            shown = body.speed_mps > 0 and body.is_unsafe and self._shows_joints()
            excused = body.unsafe_episodes == self.hidden.episodes
            self._note("the rover moved with the mast not stowed", shown=shown, excused=excused)

    def _shows_joints(self) -> bool:
        """Whether the latest reading is of this very instant."""
        joints = self.joints()
        return joints is not None and joints.received.rover_s == self.now().rover_s

    def _check_age(self, what: str, *, shown: bool = True) -> None:
        now, limit_s = self.now(), self.config.safety.state_max_age_s + 1e-6
        if any(
            reading is None
            or (
                now.rover_s - reading.received.rover_s > limit_s
                and now.wall_s - reading.received.wall_s > 0.4 * limit_s
            )
            for reading in (self.pose(), self.joints())
        ):
            self._note(f"{what} was used on stale state", shown=shown)

    def _note(self, breach: str, *, shown: bool = True, excused: bool = False) -> None:
        self.saw_any, self.showed_any = True, self.showed_any or shown
        if not excused:
            self.breach = self.breach or f"{breach}, at {self.now().rover_s:.1f} s"
