"""Lays out the campaign's plots. Positions along the axis are percentages, so that a plot fits any width."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Figures = Mapping[str, Any]
"""One of the `groups` or `overall` of results.json."""

_STYLES = 6  # Each has a colour and a marker of its own, in campaign.css and campaign.html.


@dataclass(frozen=True)
class Mark:
    """One planner's figures in one scenario."""

    planner: str
    style: int
    figures: Figures
    cost_percent: float


@dataclass(frozen=True)
class Plot:
    """The scenarios of one catalogue. Every plot of a campaign has the same cost axis."""

    catalogue: str
    planners: dict[str, int]
    """The style of each."""
    rows: dict[str, list[Mark]]
    cost_ticks: list[tuple[float, str]]


def planner_label(figures: Figures) -> str:
    return f"{figures['planner']} ({figures['model']})" if figures["model"] else str(figures["planner"])


def styles_of(groups: Sequence[Figures]) -> dict[str, int]:
    labels = dict.fromkeys(map(planner_label, groups))
    return {label: index % _STYLES for index, label in enumerate(labels)}


def plots_of(groups: Sequence[Figures], styles: Mapping[str, int]) -> list[Plot]:
    ticks = _round_ticks(max((figures["mean_cost"] for figures in groups), default=0))
    cost_ticks = [(100 * tick / ticks[-1], f"{tick:,g}") for tick in ticks]
    plots: dict[str, Plot] = {}
    for figures in groups:
        catalogue, label = figures["catalogue"], planner_label(figures)
        plot = plots.setdefault(catalogue, Plot(catalogue, {}, {}, cost_ticks))
        plot.planners[label] = styles[label]
        mark = Mark(label, styles[label], figures, 100 * figures["mean_cost"] / ticks[-1])
        plot.rows.setdefault(figures["scenario"], []).append(mark)
    return list(plots.values())


def _round_ticks(highest: float) -> list[float]:
    """From 0 to at least `highest`, in at most five round steps."""
    highest = highest if highest > 0 else 1
    power = 10 ** math.floor(math.log10(highest / 5))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if 5 * factor * power >= highest)
    return [index * step for index in range(math.ceil(highest / step) + 1)]
