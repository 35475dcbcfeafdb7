"""`console` and `doctor`: an operator's daily commands."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.config.errors import InputError
from curiosity_bt.missions.checks import Check

if TYPE_CHECKING:
    from curiosity_bt.config.loader import ConfigSource
    from curiosity_bt.missions.session import Session

_VERDICT_STYLES = {"ok": "green", "warn": "yellow", "miss": "red"}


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
    from curiosity_bt.config.endpoint import Endpoint
    from curiosity_bt.missions.embedded_session import EmbeddedSession
    from curiosity_bt.missions.wiring import make_orders

    source, endpoint = options.source_of(config, sets, scenario), Endpoint.from_environment()
    settings = source.load(seed=seed)
    catalogue = make_orders(
        None, settings, planner="baseline" if ros else planner, endpoint=endpoint
    ).catalogue
    session: Session
    if ros:
        if planner != "auto" or scenario or out or realtime or speed or approve or seed:
            raise InputError(
                "With --ros the supervisor has its own planner, world, pace and run folders. "
                "Set them where it is launched: planner:=, config_dir:=, out:=, approve:=."
            )
        try:
            from curiosity_bt.nodes.link import RosSession
        except ImportError as error:
            raise InputError(f"--ros needs ROS 2 and this package built and sourced: {error}.") from error
        session = RosSession(settings)
    else:
        pace, runs = speed or (1.0 if realtime else None), out or Path("runs")
        session = EmbeddedSession(
            source, planner=planner, endpoint=endpoint, seed=seed, runs=runs, speed=pace, approve=approve
        )
    with contextlib.closing(session):
        raise typer.Exit(OperatorConsole(session, catalogue, settings.goals, endpoint=endpoint).run())


def doctor(
    ros: Annotated[bool, typer.Option("--ros", help="Also check the running rover.")] = False,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
) -> None:
    """Check the set-up, and say what to do about each miss. A model that is set makes one decision."""
    terminal, misses = Terminal(), 0
    for check in _checks(options.source_of(config, sets), ros=ros):
        misses += check.verdict == "miss"
        terminal.say(f"{check.verdict:<5} {check.name}: {check.detail}", _VERDICT_STYLES[check.verdict])
        for line in check.remedy.splitlines():
            terminal.say(f"      {line}")
    terminal.say(f"{misses} to mend." if misses else "Ready.", "bold")
    raise typer.Exit(1 if misses else 0)


def _checks(source: "ConfigSource", *, ros: bool) -> Iterator[Check]:
    from curiosity_bt.missions.doctor import check_model, check_ros_packages
    from curiosity_bt.missions.modules import load_catalogue

    try:
        settings = source.load()
        yield Check("config", "ok", f"valid, with {len(load_catalogue(settings).offered)} subtrees offered")
    except InputError as error:
        settings = None
        yield Check("config", "miss", "is not valid", str(error))
    yield from check_model(settings)
    packages = list(check_ros_packages(needed=ros))
    yield from packages
    if ros and settings is not None and not any(check.verdict == "miss" for check in packages):
        from curiosity_bt.nodes.checkup import check_rover

        yield from check_rover(settings)
