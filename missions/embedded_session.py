"""A series of missions on the embedded rover."""

from collections.abc import Callable
from pathlib import Path

from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.recording import Recording
from curiosity_bt.missions.session import Request
from curiosity_bt.missions.wiring import make_orders
from curiosity_bt.tracing.writer import Listener
from curiosity_bt.trees.approval import Approver
from curiosity_bt.trees.planner import Carryover


class EmbeddedSession:
    """Each mission's config says where the last one left the rover, so each run replays on its own."""

    def __init__(
        self,
        source: ConfigSource,
        *,
        planner: str,
        endpoint: Endpoint,
        seed: int,
        runs: Path,
        speed: float | None,
        approve: bool,
    ) -> None:
        self._source = source
        self._planner = planner
        self._endpoint = endpoint
        self._seed = seed
        self._runs = runs
        self._speed = speed
        self._approve = approve
        self._config = source.load(seed=seed)
        self._carryover = Carryover()

    def run(
        self, request: Request, *, listener: Listener, approver: Approver, interrupted: Callable[[], bool]
    ) -> str | None:
        orders = make_orders(
            request.goal,
            self._source.with_fresh_wording(self._config),
            kind=request.kind,
            planner=request.planner(self._planner),
            endpoint=self._endpoint,
            seed=self._seed,
            carryover=self._carryover,
        )
        recording = Recording(None, [listener], parent=self._runs)
        flight = EmbeddedMission(orders, recording.trace, approver=approver if self._approve else None)
        with recording.reported_on_error():
            flight.run(speed=self._speed, interrupted=interrupted)
        self._config, self._carryover = flight.config_to_go_on(), flight.mission.carryover
        recording.finish()
        return str(recording.path)

    def stop(self) -> str:
        if self._config.sim.start_rolling:
            return "No mission is running, but the rover was left rolling. Try :run stop."
        return "No mission is running, and the rover stands still."

    def close(self) -> None:
        """There is nothing to release: each mission closes its own files."""
