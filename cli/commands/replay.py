"""`curiosity-bt replay`."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal, files_of, print_files
from curiosity_bt.common.errors import InputError
from curiosity_bt.common.version import VERSION
from curiosity_bt.missions.operator.interrupts import Interrupts
from curiosity_bt.tracing.events import GOOD_OUTCOMES

if TYPE_CHECKING:
    from curiosity_bt.tracing.reader import Run

_COMPARED = {
    "ticks": "decisions, commands, scores and tree statuses",
    "commands": "decisions and results",
    "results": "choices and results",
}


def replay(
    path: options.RunPath,
    fork_at: Annotated[int | None, typer.Option(metavar="N", help="Decide anew from decision N on.")] = None,
    planner: Annotated[
        str | None, typer.Option(help="Who takes over at the fork. Default: as recorded.")
    ] = None,
    choose: Annotated[str | None, typer.Option(metavar="'SUBTREE K=V'", help="Your own decision N.")] = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the new run here.")] = None,
) -> None:
    """Run a recorded mission again, and compare. Exits 1 if they differ."""
    from curiosity_bt.agent.llm.endpoint import Endpoint
    from curiosity_bt.cli.views import say_if_unfinished
    from curiosity_bt.missions.replay import Fork, Replay
    from curiosity_bt.tracing.folder import RunFolder, new_folder
    from curiosity_bt.tracing.payloads import Summary
    from curiosity_bt.tracing.reader import Run, read_run

    run, terminal, fork = read_run(path), Terminal(), None
    if fork_at is not None:
        fork = Fork(at=fork_at, planner=planner, choice=choose, endpoint=Endpoint.from_environment())
    elif planner or choose:
        raise InputError("--planner and --choose need --fork-at N, which says where they take over.")
    again = Replay(run, options.source_of(config, sets), fork)
    with Interrupts() as interrupted:
        folder = RunFolder(new_folder(out)) if out or fork else None
        summary = Summary.of(again.run(folder, interrupted=interrupted))
    say_if_unfinished(terminal, run)
    if again.other_version:
        terminal.say(
            f"Version {again.other_version} recorded this run. Its choices were played by version {VERSION}, "
            "so results may differ, and ticks are not compared."
        )
    for key, (old, new) in again.changes.items():
        terminal.say(f"Changed {key}: {old} → {new}")
    if not again.timed:
        terminal.say(
            "This is a ROS run. Its choices were played on the embedded rover; timing is not compared."
        )
    if fork:
        _side_by_side(terminal, run, Run(run.folder, again.events), fork.at)
        is_good = summary.outcome in GOOD_OUTCOMES
    else:
        difference = again.difference()
        compared = _COMPARED[again.detail]
        terminal.say(f"First difference: {difference}" if difference else f"The replay matches: {compared}.")
        is_good = difference is None
    if folder:
        print_files(terminal, files_of(folder.path, summary.image))
    raise typer.Exit(130 if interrupted() else 0 if is_good else 1)


def _side_by_side(terminal: Terminal, recorded: "Run", forked: "Run", fork_at: int) -> None:
    from curiosity_bt.tracing.decisions import outline_of
    from curiosity_bt.tracing.payloads import TotalsRecord
    from curiosity_bt.tracing.story import totals_text

    runs = (recorded, forked)
    outlines = [outline_of(run) for run in runs]
    steps = (
        [f"{title} → {results or 'no result'}" for title, results in each.decisions] for each in outlines
    )
    pairs = enumerate(itertools.zip_longest(*steps, fillvalue=""), start=1)
    rows: list[tuple[str, ...]] = [
        (f"{number}{' fork' if number == fork_at else ''}", *pair) for number, pair in pairs
    ]
    rows.append(("planner", *(each.planner for each in outlines)))
    outcomes = (
        "done, an unchecked claim" if each.outcome == "unchecked" else each.outcome for each in outlines
    )
    rows.append(("outcome", *outcomes))
    rows.append(("totals", *(totals_text(TotalsRecord(**run.totals)) for run in runs)))
    terminal.table(("#", "recorded", "fork"), rows)
