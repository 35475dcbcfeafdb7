"""One mission from Python."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import Field, StrictBool

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.planner import Planner
from curiosity_bt.api.arguments import SEVERAL, assignments_of, checked, listed
from curiosity_bt.api.handle import Approve, MissionHandle
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.embedded_session import EmbeddedSession
from curiosity_bt.missions.live import LiveSession
from curiosity_bt.missions.operator.interrupts import DeferredInterrupts
from curiosity_bt.missions.session import MissionRequest, Series
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.folder import RunFolder, new_folder
from curiosity_bt.tracing.reader import Run


@checked
def run_mission(
    goal: str | None = None,
    *,
    plan: str | None = None,
    require: Annotated[str | Sequence[str] | None, SEVERAL] = None,
    planner: str | Planner | type[Planner] = "auto",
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
    series = _series(plan, planner, scenario, config, settings, seed)
    spec = series.spec_for(MissionRequest(goal=goal, plan=plan, require=tuple(listed(require))))
    with DeferredInterrupts() as interrupted:
        folder = RunFolder(new_folder(Path(out) if out else None))
        embedded = EmbeddedMission(spec, folder, [on_event] if on_event else [])
        embedded.run(interrupted=interrupted)
        if (trace := embedded.mission.trace).failure:
            raise trace.sink_error or OSError(str(trace.failure))
        try:
            return embedded.report()
        finally:
            if trace.sink_error is not None:
                raise trace.sink_error


@checked
def start_mission(
    goal: str | None = None,
    *,
    plan: str | None = None,
    require: Annotated[str | Sequence[str] | None, SEVERAL] = None,
    planner: str | Planner | type[Planner] = "auto",
    scenario: str | Path | None = None,
    config: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    on_event: Callable[[Event], None] | None = None,
    speed: Annotated[float, Field(ge=0.1, le=1000)] | None = None,
    approve: StrictBool | Approve = False,
) -> MissionHandle:
    """Like `run_mission`, but returns as soon as the mission has begun. Bad input raises `InputError`.

    `speed` paces it, and 1 is real time. With `approve`, a decision that drives waits for an answer: from
    that function, or if it is True, through the handle. `on_event` and `approve` run on threads of their own.
    """
    series = _series(plan, planner, scenario, config, settings, seed)
    folder = Path(out).absolute() if out else None  # The program may change its folder meanwhile.
    session = EmbeddedSession(
        series, runs=Path("runs").absolute(), out=folder, speed=speed, approve=bool(approve)
    )
    request = MissionRequest(goal=goal, plan=plan, require=tuple(listed(require)))
    mission = LiveSession(session, series.config).start(request)
    try:
        if not mission.events_after(0):
            mission.result.result()
    except BaseException:
        mission.close()
        raise
    return MissionHandle(mission, on_event, approve if callable(approve) else None)


def _series(
    plan: str | None,
    planner: str | Planner | type[Planner],
    scenario: str | Path | None,
    config: str | Path | None,
    settings: Mapping[str, object] | None,
    seed: int,
) -> Series:
    if plan is not None and planner != "auto":
        raise InputError("A plan asks no planner. Leave out one of plan and planner.")
    source = ConfigSource(
        folder=Path(config) if config else None,
        scenario=str(scenario) if scenario else None,
        assignments=assignments_of(settings),
    )
    endpoint = Endpoint.from_environment()
    return Series(source=source, config=source.load(seed=seed), planner=planner, endpoint=endpoint, seed=seed)
