"""A campaign's figures in words, for its page and the terminal."""

from collections.abc import Mapping
from typing import Any

from curiosity_bt.tracing.text import percent

UNLIKE_CASES = "They did not all run the same scenarios and seeds, so only the paired comparisons are fair."
_FEWEST_PAIRS = 6  # With fewer, the exact test can show no difference.


def right_text(figures: Mapping[str, Any]) -> str:
    """The rate of right outcomes, or why there is none."""
    if figures["right_rate"] is not None:
        return percent(figures["right_rate"])
    return "No answer" if figures["unanswered"] else "Cut off" if figures["cut_off"] else "Not judged"


def mean_text(value: float | None, places: int = 1) -> str:
    return "–" if value is None else f"{value:,.{places}f}"


def difference_text(name: str, measure: Mapping[str, Any]) -> str:
    """A paired difference, with its interval and its adjusted p-value."""
    scale, unit = (100, " points") if name == "right" else (1, "")
    difference, *ends = (
        f"{each * scale:+,.1f}" for each in (measure["difference"], *(measure["interval"] or ()))
    )
    if measure["pairs"] < _FEWEST_PAIRS:
        return f"{difference}{unit} (too few pairs for a test)"
    p_text = "p < 0.001" if measure["p_holm"] < 0.001 else f"p = {measure['p_holm']:.2g}"
    return f"{difference}{unit} ({' to '.join(ends) or 'no interval'}, {p_text})"
