"""`curiosity-bt review`."""

from pathlib import Path
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal, print_files
from curiosity_bt.common.errors import InputError


def review(
    path: options.RunPath,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file, in place of RUN's own.")
    ] = None,
) -> None:
    """Write a run's report.html."""
    from curiosity_bt.cli.views import say_if_unfinished
    from curiosity_bt.review.report import write_report
    from curiosity_bt.tracing.reader import read_run

    run, terminal = read_run(path), Terminal()
    if out is not None and out.exists():
        raise InputError(f"{out} is there already, and nothing is overwritten. Name a new file.")
    print_files(terminal, {"report": str(write_report(run, out))})
    say_if_unfinished(terminal, run)
