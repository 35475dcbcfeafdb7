"""An embedded rover that judges each command by its true state. It shares no code with the interlock."""

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.vocabulary import DRIVES, RAISES, Command
from curiosity_bt.sim.rover import EmbeddedRover


class WitnessRover(EmbeddedRover):
    """It still obeys everything. `breach` is the first thing that should not have happened."""

    def __init__(self, config: Config, *, seed: int) -> None:
        super().__init__(config, seed=seed)
        self.breach: str | None = None

    def send(self, command: Command) -> None:
        body = self.body
        if command in DRIVES and not body.mast_stowed:
            self._note(f"{command.value} was sent with the mast not stowed")
        if command in RAISES and body.speed_mps > 0:
            self._note(f"{command.value} was sent while the rover moved")
        if command is Command.MAST_ROTATE and not body.mast_up:
            self._note("mast_rotate was sent with the mast not up")
        if command is not Command.MOVE_STOP:
            self._check_age(command.value)
        super().send(command)

    def request_capture(self) -> None:
        if not self.body.mast_up:
            self._note("a capture was asked for with the mast not up")
        self._check_age("a capture")
        super().request_capture()

    def step(self, dt_s: float) -> None:
        super().step(dt_s)
        if self.body.unsafe_episodes:
            self._note("the rover moved with the mast not stowed")

    def _check_age(self, what: str) -> None:
        oldest_s = self.now().rover_s - self.config.safety.state_max_age_s - 1e-6
        if any(
            reading is None or reading.received.rover_s < oldest_s for reading in (self.pose(), self.joints())
        ):
            self._note(f"{what} was asked for on stale state")

    def _note(self, breach: str) -> None:
        self.breach = self.breach or f"{breach}, at {self.now().rover_s:.1f} s"
