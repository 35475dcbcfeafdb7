"""One mission from Python."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.interrupts import DeferredInterrupts
from curiosity_bt.missions.recording import Recording
from curiosity_bt.missions.wiring import make_orders
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.reader import Run


def run_mission(
    goal: str | None = None,
    *,
    planner: str = "auto",
    scenario: str | Path | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    on_event: Callable[[Event], None] | None = None,
) -> Run:
    """Runs one mission on the embedded rover, writes its run folder, and returns it.

    The arguments are those of `curiosity-bt run`; `settings` is its `--set`. Bad input raises `InputError`
    before anything runs, and a folder that fills up raises `OSError`. A failed mission raises nothing.
    Ctrl-C, and an error in `on_event`, are raised once the rover is stopped and the run folder is complete.
    """
    source = ConfigSource(
        folder=Path(config) if config else None,
        scenario=str(scenario) if scenario else None,
        assignments=tuple(
            f"{key}={json.dumps(value, ensure_ascii=False, default=str)}"
            for key, value in (settings or {}).items()
        ),
    )
    endpoint = Endpoint.from_environment()
    orders = make_orders(goal, source.load(seed=seed), planner=planner, endpoint=endpoint, seed=seed)
    with DeferredInterrupts() as interrupted:
        recording = Recording(Path(out) if out else None, [on_event] if on_event else [])
        trace = recording.trace
        with recording.reported_on_error():
            EmbeddedMission(orders, trace).run(interrupted=interrupted)
            if trace.listener_error is not None:
                raise trace.listener_error
            if trace.failure:
                raise OSError(trace.failure)
        return recording.finish()
