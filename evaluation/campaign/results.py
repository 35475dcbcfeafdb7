"""Writes a campaign's results.json, tables, plots and page, from its folder alone."""

import contextlib
import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.evaluation.campaign.axes import Axes
from curiosity_bt.evaluation.campaign.figures import results_of
from curiosity_bt.evaluation.campaign.ledger import Command, Ledger
from curiosity_bt.evaluation.campaign.tables import DECISIONS_FILE, MISSIONS_FILE, write_tables
from curiosity_bt.review.campaign import write_campaign_page, write_plots
from curiosity_bt.review.page import save

RESULTS_FILE, PAGE_FILE = "results.json", "index.html"


def write_results(folder: Path) -> dict[str, Any]:
    """Returns what results.json holds. It runs nothing, and imports no code of the user's."""
    ledger = Ledger(folder)
    for case, row in ledger.rows.items():
        if row.report and not (folder / row.report).is_file():
            ledger.rows[case] = replace(row, report=None)
    command, rows = ledger.command(), sorted(ledger.rows.values(), key=lambda row: row.seed)
    missing = _missing(ledger, command) if command else 0 if _had_finished(folder) else None
    current = {keys[0] for keys in command.groups} if command else set(ledger.groups)
    begun = {row.group for row in rows}
    axes = Axes(each for key, each in ledger.groups.items() if key in begun or (missing and key in current))
    limits = command.limits if command else _limits_of(ledger)
    results = results_of(ledger.groups, axes, rows, limits, current=current, missing=missing)
    results["plots"] = write_plots(results, folder)
    save(json.dumps(results, indent=1, ensure_ascii=False), folder / RESULTS_FILE)
    write_tables(ledger, rows, axes)
    write_campaign_page(results, folder / PAGE_FILE)
    return results


def files_of(folder: Path, results: dict[str, Any]) -> dict[str, str]:
    names = {"results": RESULTS_FILE, "missions": MISSIONS_FILE, "decisions": DECISIONS_FILE}
    plots = {f"plot {number}": name for number, name in enumerate(results["plots"].values(), 1)}
    return {label: str(folder / name) for label, name in {**names, **plots, "page": PAGE_FILE}.items()}


def _missing(ledger: Ledger, command: Command) -> int:
    """How many missions the command has still to run, or to try again."""
    rows = (ledger.row_of(keys, seed) for keys in command.groups for seed in range(*command.seeds))
    return sum(row is None or not (row.is_done or row.line > command.after_line) for row in rows)


def _limits_of(ledger: Ledger) -> dict[str, float]:
    """Without a record of the command, those that the latest kept run recorded."""
    limits = ConfigSource().load().campaign.model_dump()
    for group in ledger.groups.values():
        limits = {name: group.settings.get(f"campaign.{name}", value) for name, value in limits.items()}
    return limits


def _had_finished(folder: Path) -> bool:
    """Without a record of the command, only its results tell."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return bool(json.loads((folder / RESULTS_FILE).read_bytes())["finished"])
    return False
