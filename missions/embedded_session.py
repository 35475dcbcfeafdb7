"""A series of missions on the embedded rover."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.operator.steering import Steering
from curiosity_bt.missions.session import MissionRequest, Series
from curiosity_bt.safety.pilot import Pilot
from curiosity_bt.sim.rover import EmbeddedRover
from curiosity_bt.tracing.folder import RunFolder, new_folder
from curiosity_bt.tracing.writer import Sink
from curiosity_bt.trees.approval import Approver

_LISTEN_S = 0.005


class _Alert(EmbeddedMission):
    """A paced mission that sends its stop as soon as it is interrupted, and not only at the next tick."""

    speed: float | None
    interrupted: Callable[[], bool]

    def step(self) -> None:
        until_s = time.monotonic() + (self.period_s / self.speed if self.speed else 0.0) - 2 * _LISTEN_S
        super().step()
        while time.monotonic() < until_s and self.mission.ending is None and not self.mission.is_working:
            time.sleep(_LISTEN_S)
            if self.interrupted():
                self.runner.abort()


class EmbeddedSession:
    """Each mission's config says where the last one left the rover, so each run replays on its own."""

    def __init__(
        self, series: Series, *, runs: Path, speed: float | None, approve: bool, out: Path | None = None
    ) -> None:
        """Run folders are made in `runs`. A session of one mission may name its folder, as `out`."""
        self._out = out
        self._series, self._runs, self._speed, self._approve = series, runs, speed, approve
        self.folder: Path | None = None
        """That of the present or the last mission."""

    def run(
        self,
        request: MissionRequest,
        *,
        sink: Sink,
        approver: Approver,
        interrupted: Callable[[], bool],
        steering: Steering = tuple,
    ) -> str | None:
        spec = self._series.spec_for(request)
        folder = RunFolder(new_folder(self._out, parent=self._runs))
        self.folder = folder.path
        embedded = _Alert(spec, folder, [sink], approver=approver if self._approve else None)
        embedded.speed, embedded.interrupted = self._speed, interrupted
        embedded.run(speed=self._speed, interrupted=interrupted, steering=steering)
        self._series.config, self._series.carryover = embedded.config_to_go_on(), embedded.mission.carryover
        return str(embedded.report().folder)

    def stop(self) -> str:
        if self._series.config.sim.start_rolling:
            return "No mission is running, but the rover was left rolling. Try :run stop."
        return "No mission is running, and the rover stands still."

    def state(self) -> Mapping[str, Any] | None:
        config = self._series.config
        return Pilot(EmbeddedRover(config, seed=self._series.seed), config).state.record()

    def picture(self, name: str) -> bytes | None:
        return (self.folder / name).read_bytes() if self.folder and (self.folder / name).is_file() else None

    def close(self) -> None:
        """There is nothing to release: each mission closes its own files."""
