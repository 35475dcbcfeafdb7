"""`curiosity-bt console`."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.config.errors import InputError


def console(
    ros: Annotated[bool, typer.Option("--ros", help="Talk to a running ROS supervisor.")] = False,
    planner: options.Planner = "auto",
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    seed: options.Seed = 0,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where run folders go. Default: runs/.")
    ] = None,
    realtime: options.Realtime = False,
    speed: options.Speed = None,
    approve: options.Approve = False,
) -> None:
    """Give the rover one goal after another."""
    from curiosity_bt.cli.console import OperatorConsole
    from curiosity_bt.cli.console.embedded_session import EmbeddedSession
    from curiosity_bt.config.endpoint import Endpoint
    from curiosity_bt.missions.session import Series, Session
    from curiosity_bt.missions.spec import make_spec

    source, endpoint = options.source_of(config, sets, scenario), Endpoint.from_environment()
    settings = source.load(seed=seed)
    catalogue = make_spec(
        "Any goal", settings, kind="free", planner="baseline" if ros else planner, endpoint=endpoint
    ).catalogue
    session: Session
    if ros:
        if planner != "auto" or scenario or out or realtime or speed or approve or seed:
            raise InputError(
                "With --ros the supervisor has its own planner, world, pace and run folders. "
                "Set them where it is launched: planner:=, config_dir:=, out:=, approve:=."
            )
        try:
            from curiosity_bt.nodes.clients.session import RosSession
        except ImportError as error:
            raise InputError(f"--ros needs ROS 2 and this package built and sourced: {error}.") from error
        session = RosSession(settings)
    else:
        series = Series(source=source, config=settings, planner=planner, endpoint=endpoint, seed=seed)
        pace = speed or (1.0 if realtime else None)
        session = EmbeddedSession(series, runs=out or Path("runs"), speed=pace, approve=approve)
    with contextlib.closing(session):
        raise typer.Exit(OperatorConsole(session, catalogue, settings, endpoint=endpoint).run())
