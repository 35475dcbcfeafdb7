"""`curiosity-bt ask`."""

from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.commands.run import run_one


def ask(
    question: Annotated[str | None, typer.Argument(help="Default: the rover's status.")] = None,
    planner: options.Planner = "auto",
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    realtime: options.Realtime = False,
    as_json: options.Json = False,
) -> None:
    """Ask the embedded rover a question. Nothing can move."""
    source, pace = options.source_of(config, sets, scenario), options.pace_of(realtime)
    run_one(question, "question", source, planner, seed, out, pace, approve=False, as_json=as_json)
