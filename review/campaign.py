"""Writes a campaign's page: its plots, its tables, and links to its failed runs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from rich.cells import cell_len

from curiosity_bt.review import figure_text
from curiosity_bt.review.page import render, save
from curiosity_bt.review.plots import Figures, plots_of, styles_of
from curiosity_bt.tracing.text import counted, percent, printable


def write_campaign_page(results: Mapping[str, Any], path: Path) -> Path:
    """Writes the page for the content of results.json, and returns `path`. Raises `InputError`."""
    ranked = {each["label"] for each in results["ranking"]}
    html = render(
        "campaign/campaign.html",
        styles=("base.css", "campaign/campaign.css"),
        scripts=("theme.js",),
        results=results,
        marks=styles_of(results),
        unranked=[each for each in results["overall"] if each["label"] not in ranked],
        comparisons=sorted(  # Those that show something come first.
            results["comparisons"],
            key=lambda each: not each["right"] or each["right"]["verdict"] == "too_few",
        ),
        common=(common := _common_settings(results["entrants"])),
        own_settings={
            each["label"]: {name: value for name, value in _settings(each).items() if name not in common}
            for each in results["entrants"]
        },
        plots=plots_of(results),
        failures=list(_failures(results["failed_runs"])),
        words=figure_text,
        mean=figure_text.mean_text,
        counted=counted,
        rate=percent,
        link=_link,
    )
    return save(html, path)


def write_plots(results: Mapping[str, Any], folder: Path) -> dict[str, str]:
    """Writes each plot as an SVG file that stands alone. Returns their names, by catalogue."""
    names = {}
    for plot in plots_of(results):
        values = {"words": figure_text, "rate": percent, "printable": printable, "width_of": cell_len}
        names[plot.catalogue] = name = f"plot-{quote(plot.catalogue, safe='')}.svg"
        save(render("campaign/plot.svg", styles=(), scripts=(), plot=plot, **values), folder / name)
    return names


def _settings(setup: Figures) -> dict[str, str]:
    """A guard has many fields that it does not use."""
    values = {
        **setup["shared"],
        **setup["own"],
        **({"the planner": setup["origin"]} if setup["origin"] else {}),
    }
    return {
        name: text for name, text in values.items() if text != "null" or not re.match(r"guards\..+\.", name)
    }


def _common_settings(setups: Sequence[Figures]) -> dict[str, str]:
    every = [_settings(each) for each in setups] or [{}]
    return {name: value for name, value in every[0].items() if all(each.get(name) == value for each in every)}


def _failures(runs: Sequence[Figures]) -> Iterator[tuple[tuple[str, str], str, list[Figures]]]:
    """For each scenario and setup: how its failed runs ended, and those runs. Unsafe ones come first."""
    found: dict[tuple[str, str], list[Figures]] = {}
    for run in sorted(runs, key=lambda run: (not run["breaches"], not run["counted_apart"])):
        found.setdefault((run["scenario"], run["label"]), []).append(run)
    for key, each in found.items():
        endings = Counter(map(_ending, each))
        yield key, ", ".join(f"{count:,} {ending}" for ending, count in endings.most_common()), each


def _ending(run: Figures) -> str:
    if run["breaches"] or run["counted_apart"]:
        return "unsafe" if run["breaches"] else "counted apart"
    return str(run["outcome"] if run["status"] == "judged" else run["status"])


def _link(report: str | None) -> str | None:
    """A relative URL. Quoting leaves a path no way to name a scheme."""
    if not report or PurePosixPath(report).is_absolute():
        return None
    return quote(report, errors="replace")
