"""Opens the series of missions that `console` and `mcp` give their goals to."""

from pathlib import Path

from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.embedded_session import EmbeddedSession
from curiosity_bt.missions.session import Series, Session


def open_session(
    series: Series, *, ros: bool, out: Path | None, speed: float | None, approve: bool = False
) -> Session:
    """Raises `InputError`."""
    if not ros:
        return EmbeddedSession(series, runs=out or Path("runs"), speed=speed, approve=approve)
    if series.planner != "auto" or series.source.scenario or series.seed or out or speed or approve:
        raise InputError(
            "With --ros the supervisor has its own planner, world, pace and run folders. "
            "Set them where it is launched: planner:=, config_dir:=, out:=, approve:=."
        )
    try:
        from curiosity_bt.nodes.clients.session import RosSession
    except ImportError as error:
        raise InputError(f"--ros needs ROS 2 and this package built and sourced: {error}.") from error
    return RosSession(series.config, series.source.folder)
