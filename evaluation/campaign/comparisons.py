"""Paired differences between two entrants, on the missions that have the same scenario and seed."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from curiosity_bt.evaluation.campaign.axes import Axes, Entrant
from curiosity_bt.evaluation.campaign.row import Row
from curiosity_bt.evaluation.statistics import holm, mean_interval, paired_rate_interval, sign_test

LEVEL = 0.05
SMALL_DIFFERENCE = 0.1
"""Two rates count as alike if their interval lies within this."""
_MEASURES: dict[str, Callable[[Row], float | None]] = {
    "right": lambda row: float(row.right) if row.status == "judged" else None,
    "cost": lambda row: row.cost,
    "requests": lambda row: row.requests,
    "tokens": lambda row: row.tokens if row.has_usage else None,
}


def comparisons_of(rows: Mapping[Entrant, Sequence[Row]], axes: Axes) -> list[dict[str, Any]]:
    """For each two that differ on one axis. A difference is B minus A."""
    cases = {
        entrant: {(axes.scenarios[row.arm], row.seed): row for row in each if row.is_whole}
        for entrant, each in rows.items()
    }
    found: list[dict[str, Any]] = []
    for a, b in itertools.combinations(cases, 2):
        pairs = [(row, cases[b][case]) for case, row in cases[a].items() if case in cases[b]]
        if pairs and (axis := _axis_between(a, b, axes)):
            sides = {
                side: {**each._asdict(), "label": axes.label(each)} for side, each in (("a", a), ("b", b))
            }
            found.append(
                {
                    "axis": axis,
                    **sides,
                    "pairs": len(pairs),
                    **{name: _compared(name, pairs) for name in _MEASURES},
                }
            )
    for name in _MEASURES:
        measures = [each[name] for each in found if each[name]]
        for measure, p_holm in zip(measures, holm([each["p_value"] for each in measures]), strict=True):
            measure.update(p_holm=float(f"{p_holm:.6g}"), verdict=_verdict(name, measure, p_holm))
    return [{**each, "summary": _summary(each)} for each in found]


def _axis_between(a: Entrant, b: Entrant, axes: Axes) -> str | None:
    one, other = axes.records[a], axes.records[b]
    if a[:-1] == b[:-1]:
        return "settings"
    varied = {*one.varied, *other.varied} if a.variant != b.variant else set()
    differs = {
        "variant": a.variant != b.variant,
        "catalogue": a.catalogue != b.catalogue and "agent.catalogue" not in varied,
        "planner": a.planner != b.planner or (a.model != b.model and "llm.model" not in varied),
    }
    names = [name for name, does in differs.items() if does]
    unlike = {name for name in {*one.own, *other.own} if one.own.get(name) != other.own.get(name)}
    if differs["planner"]:  # A model's server and settings are part of it.
        unlike &= {*one.varied, *other.varied}
    return names[0] if len(names) == 1 and one.shared == other.shared and unlike <= varied else None


def _compared(name: str, pairs: Sequence[tuple[Row, Row]]) -> dict[str, Any] | None:
    """None if the measure is not known on both sides, or if neither used a model."""
    read = _MEASURES[name]
    values = [(x, y) for a, b in pairs if (x := read(a)) is not None and (y := read(b)) is not None]
    if not values or (name in ("requests", "tokens") and not any(map(any, values))):
        return None
    differences = [y - x for x, y in values]
    ups, downs = sum(each > 1e-9 for each in differences), sum(each < -1e-9 for each in differences)
    interval = (
        paired_rate_interval(ups, downs, len(values)) if name == "right" else mean_interval(differences)
    )
    return {
        "pairs": len(values),
        "a": round(fmean(x for x, _ in values), 4),
        "b": round(fmean(y for _, y in values), 4),
        "difference": round(fmean(differences), 4),
        "interval": interval and [round(each, 4) for each in interval],
        "b_higher": ups,
        "a_higher": downs,
        "p_value": float(f"{sign_test(ups, downs):.6g}"),
    }


def _verdict(name: str, measure: Mapping[str, Any], p_holm: float) -> str:
    """The test counts pairs, and the mean adds up sizes. Where they disagree, neither side is named."""
    if p_holm < LEVEL and (measure["b_higher"] - measure["a_higher"]) * measure["difference"] > 0:
        return "b_higher" if measure["difference"] > 0 else "a_higher"
    if sign_test(measure["pairs"], 0) >= LEVEL:
        return "too_few"
    small = SMALL_DIFFERENCE * (1 if name == "right" else max(measure["a"], measure["b"]))
    return "alike" if max(map(abs, measure["interval"])) <= small else "too_few"


def _summary(comparison: Mapping[str, Any]) -> str:
    a, b, right = comparison["a"]["label"], comparison["b"]["label"], comparison["right"]
    if right is None:
        return f"{a} and {b} had no checks, so neither can count as right."
    if right["verdict"] == "too_few":
        return f"There are too few runs to tell {a} from {b}."
    if right["verdict"] == "alike":
        return f"{a} and {b} are right about as often, within {SMALL_DIFFERENCE * 100:g} points."
    return (
        f"{b} is right more often than {a}."
        if right["verdict"] == "b_higher"
        else f"{a} is right more often than {b}."
    )
