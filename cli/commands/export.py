"""`curiosity-bt export`."""

from dataclasses import fields
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.extras import require_extra
from curiosity_bt.cli.terminal import Terminal, print_files
from curiosity_bt.common.errors import InputError


class Format(str, Enum):
    MCAP = "mcap"
    CSV = "csv"


def export(
    path: options.RunPath,
    form: Annotated[
        Format | None, typer.Option("--format", help="Default: by the ending of --out, or mcap.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A new file. Default: one in RUN.")] = None,
) -> None:
    """Write a run as MCAP for ROS tools, or its steps as CSV."""
    from curiosity_bt.cli.views import say_if_unfinished
    from curiosity_bt.review.export.table import write_csv
    from curiosity_bt.tracing.reader import read_run
    from curiosity_bt.tracing.steps import StepRow, steps_of

    form = form or (Format.CSV if out and out.suffix.lower() == ".csv" else Format.MCAP)
    if form is Format.MCAP:
        require_extra("mcap")
    run, terminal = read_run(path), Terminal()
    out = out or run.folder / ("steps.csv" if form is Format.CSV else "run.mcap")
    try:
        if out.exists():
            raise InputError(f"{out} is there already, and nothing is overwritten. Name a new file.")
        out.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error
    if form is Format.CSV:
        write_csv(out, [each.name for each in fields(StepRow)], map(vars, steps_of(run.events)))
    else:
        from curiosity_bt.review.export.bag import write_mcap

        write_mcap(run, out)
    print_files(terminal, {form.value: str(out)})
    say_if_unfinished(terminal, run)
