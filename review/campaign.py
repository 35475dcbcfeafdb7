"""Writes a campaign's page: its plots, its tables, and links to its failed runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from curiosity_bt.review.page import render, save
from curiosity_bt.review.plots import Figures, planner_label, plots_of, styles_of
from curiosity_bt.tracing.text import counted, percent


def write_campaign_page(results: Mapping[str, Any], path: Path) -> Path:
    """Writes the page for the content of results.json, and returns `path`. Raises `InputError`."""
    styles = styles_of([*results["overall"], *results["groups"]])
    html = render(
        "campaign/campaign.html",
        styles=("base.css", "campaign/campaign.css"),
        scripts=("theme.js",),
        results=results,
        scenarios=len({figures["scenario"] for figures in results["groups"]}),
        planners=styles,
        plots=plots_of(results["groups"], styles),
        failures=list(_failures(results["failed_runs"])),
        planner_label=planner_label,
        counted=counted,
        rate=percent,
        link=_link,
    )
    return save(html, path)


def _failures(runs: Sequence[Figures]) -> Iterator[tuple[tuple[str, str, str], str, list[Figures]]]:
    """For each scenario, catalogue and planner: how its failed runs ended, and those runs."""
    found: dict[tuple[str, str, str], list[Figures]] = {}
    for run in runs:
        found.setdefault((run["scenario"], run["catalogue"], planner_label(run)), []).append(run)
    for key, each in found.items():
        outcomes = Counter(run["outcome"] for run in each).most_common()
        yield key, ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes), each


def _link(report: str | None) -> str | None:
    """A relative URL. Quoting leaves a path no way to name a scheme."""
    if not report or PurePosixPath(report).is_absolute():
        return None
    return quote(report, errors="replace")
