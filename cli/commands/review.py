"""`curiosity-bt review`."""

from pathlib import Path
from typing import Annotated

import typer

from curiosity_bt.cli.terminal import Terminal, print_files
from curiosity_bt.common.errors import InputError


def review(
    path: Annotated[Path, typer.Argument(metavar="FOLDER", help="A run or a campaign.", show_default=False)],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file, in place of a run's own.")
    ] = None,
) -> None:
    """Write a run's report.html, or a campaign's page, results and tables. Nothing is run."""
    from curiosity_bt.evaluation.campaign.ledger import LEDGER_FILE
    from curiosity_bt.review.report import write_report
    from curiosity_bt.tracing.last_known import unfinished_text
    from curiosity_bt.tracing.reader import read_run

    if (path / LEDGER_FILE).is_file():
        _review_campaign(path, out)
        return
    run, terminal = read_run(path), Terminal()
    if out is not None and out.exists():
        raise InputError(f"{out} is there already, and nothing is overwritten. Name a new file.")
    print_files(terminal, {"report": str(write_report(run, out))})
    if run.summary is None:
        terminal.say(unfinished_text(run), "yellow")


def _review_campaign(folder: Path, out: Path | None) -> None:
    from curiosity_bt.cli.campaign_view import print_results
    from curiosity_bt.evaluation.campaign.results import files_of, write_results
    from curiosity_bt.review.figure_text import missing_text

    if out is not None:
        raise InputError("--out is only for a run. A campaign's page links to the runs beside it.")
    results, terminal = write_results(folder), Terminal()
    print_results(terminal, results)
    print_files(terminal, files_of(folder, results))
    if not results["finished"]:
        terminal.say(f"This campaign has not finished. {missing_text(results)}", "yellow")
