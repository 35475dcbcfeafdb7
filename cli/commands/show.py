"""`curiosity-bt show`."""

from enum import Enum
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal, print_files
from curiosity_bt.common.errors import InputError

_MOST_NODES = 60


class Format(str, Enum):
    TEXT = "text"
    DOT = "dot"
    JSON = "json"


def show(
    path: options.RunPath,
    tick: Annotated[int | None, typer.Option(metavar="N", help="Print the tree as it stood then.")] = None,
    form: Annotated[
        Format, typer.Option("--format", help="Of the tree. With no --tick, the last.")
    ] = Format.TEXT,
) -> None:
    """Tell a run's story, or print its tree at one tick."""
    from curiosity_bt.cli.tree_view import fitted_tree, tree_view
    from curiosity_bt.cli.views import StoryPrinter, say_if_unfinished
    from curiosity_bt.tracing.reader import read_run
    from curiosity_bt.tracing.snapshot import Snapshot
    from curiosity_bt.tracing.story import state_text

    run, terminal = read_run(path), Terminal()
    last = run.events[-1].tick
    if tick is None and form is Format.TEXT:
        story = StoryPrinter(terminal)
        for event in run.events:
            story(event)
        story.close()
        if run.image:
            print_files(terminal, {"picture": str(run.image)})
    elif tick is not None and not 0 <= tick <= last:
        raise InputError(f"--tick {tick}: this run has ticks 0 to {last}.")
    else:
        snapshot = Snapshot.at(run.events, last if tick is None else tick)
        if form is Format.JSON:
            terminal.json(snapshot.record())
        elif form is Format.DOT:
            terminal.raw(snapshot.dot())
        else:
            terminal.say(
                f"Tick {tick} of {last}" + (f": {state_text(snapshot.state)}" if snapshot.state else "")
            )
            if len(snapshot.nodes) <= _MOST_NODES:
                terminal.print(tree_view(terminal, snapshot))
            else:
                terminal.print(fitted_tree(terminal, snapshot, width=terminal.width, height=_MOST_NODES))
                terminal.say(f"--format json gives all {len(snapshot.nodes)} nodes.", "dim")
    say_if_unfinished(Terminal(stderr=form is not Format.TEXT), run)
