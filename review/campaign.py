"""Writes a campaign's page: its plots, its tables, and links to its failed runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from curiosity_bt.review.figure_text import UNLIKE_CASES, difference_text, mean_text, right_text
from curiosity_bt.review.page import render, save
from curiosity_bt.review.plots import Figures, plots_of, styles_of
from curiosity_bt.tracing.text import counted, percent


def write_campaign_page(results: Mapping[str, Any], path: Path) -> Path:
    """Writes the page for the content of results.json, and returns `path`. Raises `InputError`."""
    styles = styles_of([*results["overall"], *results["groups"]])
    html = render(
        "campaign/campaign.html",
        styles=("base.css", "campaign/campaign.css"),
        scripts=("theme.js",),
        results=results,
        planners=styles,
        ranked=sorted(
            results["overall"],
            key=lambda each: (each["right_rate"] is None, -(each["right_rate"] or 0), each["mean_cost"] or 0),
        ),
        comparisons=sorted(  # Those that show something come first.
            results["comparisons"],
            key=lambda each: not each["right"] or each["right"]["verdict"] == "too_few",
        ),
        winner=_winner(results),
        warning="" if results["same_cases"] else UNLIKE_CASES,
        common=(common := _common_settings(results["entrants"])),
        own_settings={
            each["label"]: {name: value for name, value in _settings(each).items() if name not in common}
            for each in results["entrants"]
        },
        plots=plots_of(results["overall"], results["groups"], styles),
        failures=list(_failures(results["failed_runs"])),
        right_text=right_text,
        mean=mean_text,
        difference=difference_text,
        counted=counted,
        rate=percent,
        link=_link,
    )
    return save(html, path)


def _winner(results: Mapping[str, Any]) -> str:
    """One is named only if the paired test puts it above all the others."""
    labels = [each["label"] for each in results["overall"] if each["right_rate"] is not None]
    compared = [each for each in results["comparisons"] if each["right"]]
    if len(labels) < 2 or not compared:
        return ""
    if len(compared) == 1 and len(labels) == 2:
        return str(compared[0]["summary"])
    beats = {
        (each[side]["label"], each[other]["label"])
        for each in compared
        for side, other in ("ab", "ba")
        if each["right"]["verdict"] == f"{side}_higher"
    }
    for label in labels:
        beaten = {label}
        for _ in labels:  # Two that differ on several axes are compared through those between them.
            beaten |= {loser for winner, loser in beats if winner in beaten}
        if beaten >= set(labels):
            return f"Right most often: {label}."
    return "No one is shown to be right more often than all the others."


def _settings(entrant: Figures) -> dict[str, str]:
    return {
        **entrant["shared"],
        **entrant["own"],
        **({"the planner": entrant["origin"]} if entrant["origin"] else {}),
    }


def _common_settings(entrants: Sequence[Figures]) -> dict[str, str]:
    every = [_settings(each) for each in entrants] or [{}]
    return {name: value for name, value in every[0].items() if all(each.get(name) == value for each in every)}


def _failures(runs: Sequence[Figures]) -> Iterator[tuple[tuple[str, str], str, list[Figures]]]:
    """For each scenario and entrant: how its failed runs ended, and those runs. Unsafe ones come first."""
    found: dict[tuple[str, str], list[Figures]] = {}
    for run in sorted(runs, key=lambda run: not run["breaches"]):
        found.setdefault((run["scenario"], run["label"]), []).append(run)
    for key, each in found.items():
        endings = Counter(
            "unsafe" if run["breaches"] else run["outcome"] if run["status"] == "judged" else run["status"]
            for run in each
        )
        yield key, ", ".join(f"{count:,} {ending}" for ending, count in endings.most_common()), each


def _link(report: str | None) -> str | None:
    """A relative URL. Quoting leaves a path no way to name a scheme."""
    if not report or PurePosixPath(report).is_absolute():
        return None
    return quote(report, errors="replace")
