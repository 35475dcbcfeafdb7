"""`curiosity-bt console`."""

import contextlib

import typer

from curiosity_bt.cli import options


def console(
    ros: options.Ros = False,
    namespace: options.Namespace = None,
    planner: options.Planner = "auto",
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    seed: options.Seed = 0,
    out: options.Runs = None,
    realtime: options.Realtime = False,
    speed: options.Speed = None,
    approve: options.Approve = False,
) -> None:
    """Give the rover one goal after another."""
    from curiosity_bt.agent.llm.endpoint import Endpoint
    from curiosity_bt.cli.console import OperatorConsole
    from curiosity_bt.cli.session import open_session
    from curiosity_bt.missions.live import LiveSession
    from curiosity_bt.missions.session import Series
    from curiosity_bt.missions.spec import make_spec

    sets = options.with_namespace(sets, namespace, ros=ros)
    source, endpoint = options.source_of(config, sets, scenario), Endpoint.from_environment()
    settings = source.load(seed=seed)
    catalogue = make_spec(
        "Any goal", settings, kind="free", planner="baseline" if ros else planner, endpoint=endpoint
    ).catalogue
    series = Series(source=source, config=settings, planner=planner, endpoint=endpoint, seed=seed)
    session = open_session(series, ros=ros, out=out, speed=options.pace_of(realtime, speed), approve=approve)
    with contextlib.closing(LiveSession(session, settings)) as live:
        raise typer.Exit(OperatorConsole(live, series, catalogue, ros=ros).run())
