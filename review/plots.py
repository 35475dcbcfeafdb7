"""Lays out the campaign's plots. Positions along the axis are percentages, so that a plot fits any width."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

Figures = Mapping[str, Any]
"""One of the `groups` or `overall` of results.json."""

_ALL, _COMMON = "all scenarios", "what all have finished"
_COLOURS, _MARKERS = 6, 12  # In campaign.css and campaign-plot.html. The later markers are hollow.


class Style(NamedTuple):
    colour: int
    marker: int


@dataclass(frozen=True)
class Mark:
    """One setup's figures in one scenario."""

    label: str
    style: Style
    figures: Figures
    cost_percent: float


@dataclass(frozen=True)
class Plot:
    """The scenarios of one catalogue. Every plot of a campaign has the same cost axis."""

    catalogue: str
    styles: dict[str, Style]
    """By label."""
    rows: dict[str, list[Mark]]
    cost_ticks: list[tuple[float, str]]


def styles_of(results: Mapping[str, Any]) -> dict[str, Style]:
    """By a setup's label. No two of the first 72 are the same."""
    labels = dict.fromkeys(figures["label"] for figures in (*results["overall"], *results["groups"]))
    return {
        label: Style((index + index // _MARKERS) % _COLOURS, index % _MARKERS)
        for index, label in enumerate(labels)
    }


def plots_of(results: Mapping[str, Any]) -> list[Plot]:
    """With several scenarios, the first row is the ranking."""
    groups, styles, first = results["groups"], styles_of(results), _ALL if results["same_cases"] else _COMMON
    has_several = len({figures["scenario"] for figures in groups}) > 1
    rows = [*({**figures, "scenario": first} for figures in results["ranking"] if has_several), *groups]
    ticks = _round_ticks(max((figures["mean_cost"] or 0 for figures in rows), default=0))
    cost_ticks = [(100 * tick / ticks[-1], f"{tick:,g}") for tick in ticks]
    plots: dict[str, Plot] = {}
    for figures in rows:
        catalogue, label = figures["catalogue"], figures["label"]
        plot = plots.setdefault(catalogue, Plot(catalogue, {}, {}, cost_ticks))
        plot.styles[label] = styles[label]
        mark = Mark(label, styles[label], figures, 100 * (figures["mean_cost"] or 0) / ticks[-1])
        plot.rows.setdefault(figures["scenario"], []).append(mark)
    return list(plots.values())


def _round_ticks(highest: float) -> list[float]:
    """From 0 to at least `highest`, in at most five round steps."""
    highest = highest if highest > 0 else 1
    power = 10 ** math.floor(math.log10(highest / 5))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if 5 * factor * power >= highest)
    return [index * step for index in range(math.ceil(highest / step) + 1)]
