"""Numbers and foreign text, as people are shown them."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from curiosity_bt.config.schema.robot import NO_POSES
from curiosity_bt.tracing.payloads import poses_in

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


def printable(text: object) -> str:
    """One line without control characters, so that text cannot act on a terminal."""
    return _CONTROLS.sub(" ", str(text))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def score_text(score: float) -> str:
    """A score to two places, rounded down, so that one just short of a threshold never looks like a pass."""
    return f"{math.floor(score * 100 + 1e-6) / 100:.2f}"


def sweep_text(scores: Sequence[float]) -> str:
    """What the kept picture of a sweep is. Among equal scores there is no best."""
    ties = [score_text(score) for score in scores].count(score_text(max(scores)))
    if ties == len(scores):
        return f"the same in all {ties} directions"
    return f"{'the best' if ties == 1 else f'the same in {ties}'} of {len(scores)} directions"


def parts_text(state: Mapping[str, Any]) -> list[str]:
    """The mast, each part that is in a named pose, and the signals, from a state as the Trace holds it."""
    parts = [] if state["mast"] == "none" else [f"mast {state['mast']}"]
    parts += [f"{name} {pose}" for name, pose in poses_in(state).items() if pose not in NO_POSES]
    signals, faults = state.get("signals", {}).items(), state.get("signal_faults", {})
    return [
        *parts,
        *(
            f"{name} {faults.get(name, 'stale') if value is None else f'{value:.3g}'}"
            for name, value in signals
        ),
    ]


def dollars(amount: float) -> str:
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 1 else f"${amount:,.2f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float | None) -> str:
    """A percentage that reads 0 or 100 only if it is."""
    if share is None:
        return "–"
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{math.floor(share * 1000 + 0.5) / 10:g}%"
