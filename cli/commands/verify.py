"""`curiosity-bt verify`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.missions.operator.interrupts import Interrupts


def verify(
    quick: Annotated[
        bool, typer.Option("--quick", help="Two choices in a row, and every 16th tick.")
    ] = False,
    without: Annotated[
        str | None, typer.Option(metavar="GUARD", help="Drop a guard, to see the check fail.")
    ] = None,
    jobs: options.Jobs = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where a counter-example goes.")] = None,
) -> None:
    """Check the interlock exhaustively, on the real tree and leaves."""
    from curiosity_bt.evaluation.verify.runner import Verification
    from curiosity_bt.evaluation.workers import cores
    from curiosity_bt.tracing.folder import RunFolder, new_folder

    check = Verification(options.source_of(config, sets).load(), quick=quick, without_guard=without)
    terminal, total = Terminal(), len(check.cases)
    titles = [check.catalogue.known[choice.subtree].title(choice.params) for choice in check.choices]
    ticks = "every tick" if check.stride == 1 else f"every {check.stride}th tick"
    terminal.say(f"Starts ({len(check.starts)}): {', '.join(check.starts)}")
    terminal.say(f"Choices ({len(titles)}): {', '.join(titles)}")
    terminal.say(f"Faults ({len(check.faults)}): {', '.join(fault.label for fault in check.faults)}")
    terminal.say(f"{len(check.sequences):,} cases: every sequence of {check.depth} choices, from each start")
    terminal.say(
        f"{len(check.disturbed):,} cases: each fault and an abort at {ticks} of each choice, from each start"
    )
    terminal.say(
        f"{len(check.paired):,} cases: each pair of disturbances, in each choice that moves something"
    )
    terminal.say(
        f"{len(check.planned):,} cases: plans, with try, loops, only_while, and disturbances between steps"
    )
    if check.guarded:
        terminal.say(
            f"{len(check.guarded):,} cases: choices and faults right before each own guard, and with the arm"
        )
    with Interrupts() as interrupted, Terminal(stderr=True).progress(total) as progress:
        found = check.run(jobs=jobs or cores(), progress=progress, interrupted=interrupted)
    if found:
        folder = RunFolder(new_folder(out))
        found.case.run(check.config, folder, without_guard=without)
        terminal.say(f"Counter-example: {found.breach}", "red")
        terminal.say(f"Case: {found.case}")
        again = ["curiosity-bt", "replay", str(folder.path), *(["--config", str(config)] if config else [])]
        terminal.say(f"To run it again: {shlex.join(again)}")
        raise typer.Exit(1)
    if check.checked < total:
        terminal.say(f"Interrupted after {check.checked:,} of {total:,} cases.", "yellow")
        raise typer.Exit(130)
    terminal.say(f"The interlock held in all {check.checked:,} cases.", "green")
    if check.excused:
        text = f"Counted apart: {check.excused:,} breaches of a guard, after a lost or late command."
        terminal.say(text, "yellow")
    if check.hidden:
        terminal.say(
            f"Counted apart: in {len(check.hidden):,} of them a fault hid a lost command, and the rover "
            f"moved with its mast up before it was stopped. The longest way was {max(check.hidden):.2f} m.",
            "yellow",
        )
