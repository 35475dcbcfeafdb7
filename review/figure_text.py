"""A campaign's figures in words, for its page and the terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from curiosity_bt.tracing.text import counted, percent


def right_text(figures: Mapping[str, Any]) -> str:
    """The rate of right outcomes, or why there is none."""
    if figures["right_rate"] is not None:
        return percent(figures["right_rate"])
    if figures["no_usable_reply"]:
        return "No usable reply"
    return "No answer" if figures["unanswered"] else "Cut off" if figures["cut_off"] else "Not judged"


def mean_text(value: float | None, places: int = 1) -> str:
    return "–" if value is None else f"{value:,.{places}f}"


def missing_text(results: Mapping[str, Any]) -> str:
    """Of a campaign that has not finished."""
    if results["missing"] is None:
        return "It was not recorded how many missions are missing."
    return f"Still to run: {counted(results['missing'], 'mission')}."


def own_checks_text(figures: Mapping[str, Any]) -> str:
    """Of a planner that stated some."""
    own = figures["own_checks"]
    text = (
        f"stated its own checks in {counted(own['stated'], 'mission')}. They gave the same verdict as the "
        f"scenario's in {own['agreed']}. Both held in {own['both_held']}, "
        f"and only its own in {own['too_easy']}."
    )
    shares = [
        f"{figures[f'{kind}_plans_accepted']:,} of {counted(figures[f'{kind}_plans'], f'{kind} plan')}"
        for kind in ("wrong", "right")
        if figures[f"{kind}_plans"]
    ]
    return f"{text} They would have accepted {', and '.join(shares)}." if shares else text


def warnings_of(results: Mapping[str, Any]) -> Iterator[str]:
    """What a reader of the ranking must know."""
    if len(results["versions"]) > 1:
        yield (
            f"This folder holds missions of the versions {' and '.join(results['versions'])}. "
            "They are not one experiment, so they are neither pooled nor compared."
        )
    if not results["same_cases"]:
        ranking = results["ranking"]
        yield "They did not all finish the same scenarios and seeds. " + (
            f"The ranking counts only what all finished: {ranking[0]['missions']:,} of each."
            if ranking
            else "No mission was finished by all, so there is no ranking."
        )


def basis_text(comparison: Mapping[str, Any]) -> str:
    """The side that the summary speaks of comes first, so that each sign agrees with it."""
    one, other = (comparison[side]["label"] for side in ("ab" if comparison["first"] == "a" else "ba"))
    cost = comparison["cost"]
    over = f" in {cost['units']:,} scenarios" if cost["unit"] == "scenario" else ""
    return f"[{one}] minus [{other}], {counted(comparison['pairs'], 'pair')}{over}"


def difference_texts(comparison: Mapping[str, Any]) -> Iterator[str]:
    """Each paired difference, with its interval and its adjusted p-value."""
    for name in ("right", "cost", "requests", "tokens"):
        if measure := comparison[name]:
            scale = (100 if name == "right" else 1) * (-1 if comparison["first"] == "a" else 1)
            text = f"{name} {_signed(measure['difference'] * scale)}{' points' if name == 'right' else ''}"
            if measure["interval"] is None:
                yield f"{text} (too few {measure['unit']}s for a test)"
                continue
            ends = " to ".join(map(_signed, sorted(each * scale for each in measure["interval"])))
            p_text = "p < 0.001" if measure["p_holm"] < 0.001 else f"p = {measure['p_holm']:.2g}"
            yield f"{text} ({ends}, {p_text})"


def _signed(value: float) -> str:
    return "0" if value == 0 else f"{value:+.1g}" if abs(value) < 0.1 else f"{value:+,.1f}"
