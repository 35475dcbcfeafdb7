"""`curiosity-bt doctor`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.common.errors import InputError
from curiosity_bt.nodes.clients.finding import Finding

if TYPE_CHECKING:
    from curiosity_bt.config.loader import ConfigSource


_VERDICT_STYLES = {"ok": "green", "warn": "yellow", "miss": "red"}


def doctor(
    ros: Annotated[bool, typer.Option("--ros", help="Also check the running rover.")] = False,
    namespace: options.Namespace = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
) -> None:
    """Check the set-up, and say what to do about each miss. A model that is set makes one decision."""
    sets = options.with_namespace(sets, namespace, ros=ros)
    terminal, misses = Terminal(), 0
    for check in _checks(options.source_of(config, sets), ros=ros):
        misses += check.verdict == "miss"
        terminal.say(f"{check.verdict:<5} {check.name}: {check.detail}", _VERDICT_STYLES[check.verdict])
        for line in check.remedy.splitlines():
            terminal.say(f"      {line}")
    terminal.say(f"{misses} to mend." if misses else "Ready.", "bold")
    raise typer.Exit(1 if misses else 0)


def _checks(source: "ConfigSource", *, ros: bool) -> Iterator[Finding]:
    from curiosity_bt.cli.setup_checks import check_model, check_ros_packages
    from curiosity_bt.missions.plugins import load_catalogue

    try:
        settings = source.load()
        yield Finding("config", "ok", f"valid, with {len(load_catalogue(settings).offered)} subtrees offered")
    except InputError as error:
        settings = None
        yield Finding("config", "miss", "is not valid", str(error))
    yield from check_model(settings)
    packages = list(check_ros_packages(needed=ros))
    yield from packages
    if ros and settings is not None and not any(check.verdict == "miss" for check in packages):
        from curiosity_bt.nodes.clients.rover_checks import check_rover

        yield from check_rover(settings, source.folder)
