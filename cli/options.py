"""The options that several commands share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

if TYPE_CHECKING:
    from curiosity_bt.config.loader import ConfigSource

RunPath = Annotated[Path, Argument(metavar="RUN", help="A run folder.", show_default=False)]
Planner = Annotated[
    str, Option(help="auto (a model if one is set, else baseline), llm, baseline, random, or FILE.py:Class.")
]
Scenario = Annotated[str | None, Option(metavar="NAME|FILE", help="See the scenarios command.")]
ConfigDir = Annotated[Path | None, Option("--config", metavar="DIR", help="Files that overlay the defaults.")]
Sets = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Set one key. May repeat.")]
Require = Annotated[
    list[str] | None, Option(metavar="CHECK", help="What must hold, such as 'at x_m=8 y_m=4'. May repeat.")
]
Seed = Annotated[int, Option(min=0, max=2**53, metavar="N", help="Varies the ground, scenario and chance.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder. Default: one under runs/.")]
Runs = Annotated[Path | None, Option("--out", metavar="DIR", help="Where run folders go. Default: runs/.")]
Ros = Annotated[bool, Option("--ros", help="Talk to a running ROS supervisor.")]
Namespace = Annotated[str | None, Option(metavar="NAME", help="With --ros, the robot's namespace.")]
Realtime = Annotated[bool, Option("--realtime", help="Run at the rover's real pace.")]
Speed = Annotated[float | None, Option(min=0.1, max=1000, metavar="X", help="Run at X times the real pace.")]
Approve = Annotated[bool, Option("--approve", help="Ask before each subtree that drives.")]
Json = Annotated[bool, Option("--json", help="Print only JSON.")]
Jobs = Annotated[int | None, Option(min=1, max=256, metavar="N", help="Processes. Default: one a core.")]


def pace_of(realtime: bool, speed: float | None = None) -> float | None:
    """How many times the real pace. None is as fast as possible."""
    return speed or (1.0 if realtime else None)


def with_namespace(sets: list[str] | None, namespace: str | None, *, ros: bool) -> list[str] | None:
    """`--namespace` as one more `--set`."""
    if namespace is None:
        return sets
    if not ros:
        raise BadParameter("it names a robot on ROS, so add --ros.", param_hint="--namespace")
    return [*(sets or ()), f"robot.namespace={json.dumps(namespace)}"]


def source_of(folder: Path | None, sets: list[str] | None, scenario: str | None = None) -> "ConfigSource":
    from curiosity_bt.config.loader import ConfigSource

    return ConfigSource(
        folder=folder and folder.expanduser(), scenario=scenario, assignments=tuple(sets or ())
    )
