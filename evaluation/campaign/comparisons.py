"""Paired differences between two setups, on the missions that have the same scenario and seed."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from curiosity_bt.evaluation.campaign.axes import Axes, Setup
from curiosity_bt.evaluation.campaign.row import Row
from curiosity_bt.evaluation.statistics import LEVEL, PairedTest, holm, wilson_interval

Cases = Mapping[tuple[str, int], Row]
"""A setup's finished missions, by scenario and seed."""
Comparison = dict[str, Any]

SMALL_DIFFERENCE = 0.1
"""Two rates count as alike if their interval lies within this."""
_MEASURES: dict[str, Callable[[Row], float | None]] = {
    "right": lambda row: float(row.right) if row.status == "judged" else None,
    "cost": lambda row: row.cost,
    "requests": lambda row: row.requests,
    "tokens": lambda row: row.tokens if row.has_usage else None,
}
_LEADS = {"right": {"a_higher": "a", "b_higher": "b"}, "cost": {"a_higher": "b", "b_higher": "a"}}


def comparisons_of(cases: Mapping[Setup, Cases], axes: Axes) -> list[Comparison]:
    """For each two of one version that differ on one axis. A difference is B minus A."""
    found: list[Comparison] = []
    tests: list[tuple[str, dict[str, Any], PairedTest]] = []
    for a, b in itertools.combinations(cases, 2):
        both = [case for case in cases[a] if case in cases[b]]
        if not (both and (axis := _axis_between(a, b, axes))):
            continue
        found.append({"axis": axis, "a": axes.named(a), "b": axes.named(b), "pairs": len(both)})
        for name, read in _MEASURES.items():
            values = {case: (read(cases[a][case]), read(cases[b][case])) for case in both}
            known = {case: (x, y) for case, (x, y) in values.items() if x is not None and y is not None}
            found[-1][name] = None
            if known and (name in _LEADS or any(map(any, known.values()))):  # Or neither used a model.
                found[-1][name], test = _measure(known)
                tests.append((name, found[-1][name], test))
    # A test in which nothing differs can find nothing, so it takes no share of the level.
    telling = [measure for _, measure, _ in tests if measure["a_higher"] or measure["b_higher"]]
    for measure, p_holm in zip(telling, holm([each["p_value"] for each in telling]), strict=True):
        measure["p_holm"] = p_holm
    for name, measure, test in tests:
        _conclude(name, measure, test)
    return [{**each, "first": _first(each), "summary": _summary(each)} for each in found]


def headline_of(setups: Sequence[Setup], comparisons: Sequence[Comparison], axes: Axes) -> str:
    """It names only what the paired tests put above all the others."""
    if len(setups) < 2 or not comparisons:
        return ""
    if len(setups) == 2:
        return str(comparisons[0]["summary"])
    right, cost = (_best(name, setups, comparisons, axes) for name in _LEADS)
    if right:
        return f"Right most often: {right}."
    return "No one is shown to be right more often than all the others." + (
        f" Lowest cost: {cost}." if cost else ""
    )


def _best(name: str, setups: Sequence[Setup], comparisons: Sequence[Comparison], axes: Axes) -> str:
    """The setup that leads all others, or else the planner, variant or catalogue that always leads."""
    beats = {
        (each[side]["label"], each["b" if side == "a" else "a"]["label"])
        for each in comparisons
        if (side := _leader(name, each))
    }

    def leader(among: Iterable[Setup]) -> Setup | None:
        labels = {axes.label(each): each for each in among}
        for label, setup in labels.items():
            beaten = {label}
            for _ in labels:  # Two that differ on several axes are compared through those between them.
                beaten |= {loser for winner, loser in beats if winner in beaten and loser in labels}
            if len(beaten) == len(labels) > 1:
                return setup
        return None

    if best := leader(setups):
        return axes.label(best)
    places = {
        each: {"planner": each.model or each.planner, "variant": each.variant, "catalogue": each.catalogue}
        for each in setups
    }
    several = [axis for axis in places[setups[0]] if len({each[axis] for each in places.values()}) > 1]
    for axis in several:
        others = [each for each in several if each != axis]
        cells: dict[object, list[Setup]] = {}
        for setup, place in places.items():
            cells.setdefault(tuple(place[each] for each in others), []).append(setup)
        winners = {(best := leader(cell)) and places[best][axis] for cell in cells.values()}
        if len(winners) == 1 and None not in winners:
            return f"{winners.pop()}, with each {' and '.join(others)}"
    return ""


def _axis_between(a: Setup, b: Setup, axes: Axes) -> str | None:
    one, other = axes.records[a], axes.records[b]
    if a.version != b.version:
        return None
    if a._replace(settings=b.settings) == b:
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


def _measure(pairs: Mapping[tuple[str, int], tuple[float, float]]) -> tuple[dict[str, Any], PairedTest]:
    """The seeds of a scenario may be mere copies. So of several scenarios, each is one observation."""
    unit = "scenario" if len({scenario for scenario, _ in pairs}) > 1 else "seed"
    units: dict[object, list[tuple[float, float]]] = {}
    for (scenario, seed), pair in pairs.items():
        units.setdefault(scenario if unit == "scenario" else seed, []).append(pair)
    a, b = ([fmean(pair[side] for pair in each) for each in units.values()] for side in (0, 1))
    test = PairedTest(differences := [round(y - x, 9) for x, y in zip(a, b, strict=True)])
    return {
        "pairs": len(pairs),
        "unit": unit,
        "units": len(units),
        "a": round(fmean(a), 4),
        "b": round(fmean(b), 4),
        "difference": round(fmean(differences), 4),
        "b_higher": sum(each > 0 for each in differences),
        "a_higher": sum(each < 0 for each in differences),
        "p_value": test.p_value,
        "p_holm": 1.0,
    }, test


def _conclude(name: str, measure: dict[str, Any], test: PairedTest) -> None:
    """The interval is widened as p was raised, so it leaves out 0 just if the verdict names a side."""
    interval = test.interval(LEVEL * measure["p_value"] / measure["p_holm"] if measure["p_holm"] else LEVEL)
    if interval and name == "right" and interval[0] == interval[1]:
        # All that were tried fell alike, which does not show that all others would.
        unseen, seen = wilson_interval(0, measure["units"])[1], interval[0]
        low, high = sorted((seen, seen * (1 - 2 * unseen))) if seen else (-unseen, unseen)
        interval = low, high
    small = SMALL_DIFFERENCE * (1 if name == "right" else max(measure["a"], measure["b"]))
    if measure["p_holm"] < LEVEL:
        measure["verdict"] = "b_higher" if measure["difference"] > 0 else "a_higher"
    else:
        measure["verdict"] = "alike" if interval and max(map(abs, interval)) <= small else "too_few"
    measure["interval"] = interval and [round(each, 4) for each in interval]
    measure.update({key: float(f"{measure[key]:.6g}") for key in ("p_value", "p_holm")})


def _leader(name: str, comparison: Comparison) -> str | None:
    """The side that is shown to be right more often, or to cost less."""
    return _LEADS[name].get(comparison[name]["verdict"]) if comparison[name] else None


def _first(comparison: Comparison) -> str:
    """The side that the summary speaks of."""
    return _leader("right", comparison) or _leader("cost", comparison) or "b"


def _summary(comparison: Comparison) -> str:
    first, right, cheaper = _first(comparison), comparison["right"], _leader("cost", comparison)
    one, other = (comparison[side]["label"] for side in (first, "b" if first == "a" else "a"))
    if _leader("right", comparison):
        cost = f", and costs {'less' if cheaper == first else 'more'}" if cheaper else ""
        return f"{one} is right more often than {other}{cost}."
    cost = f"{one} costs less than {other}. " if cheaper else ""
    both = "They" if cheaper else f"{one} and {other}"
    if right is None:
        return f"{cost}{both} had no checks, so neither can count as right."
    if right["verdict"] == "alike":
        return f"{cost}{both} are right about as often, within {SMALL_DIFFERENCE * 100:g} points."
    if cheaper:
        return f"{cost}Neither is shown to be right more often."
    few = "scenarios" if right["unit"] == "scenario" else "runs"
    return f"There are too few {few} to tell whether {one} or {other} is right more often."
