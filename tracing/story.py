"""The Trace as a story: what the terminal, the ROS log and the report say of each line."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from curiosity_bt.rover.vocabulary import score_text
from curiosity_bt.tracing.events import GOOD_OUTCOMES, Event
from curiosity_bt.tracing.grouping import Line

Tone = Literal["plain", "quiet", "reason", "choice", "good", "bad"]
_Raw = tuple[str, str, Tone]

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]+")


@dataclass(frozen=True)
class Beat:
    """One line of the story. `text` is safe to print on a terminal."""

    label: str
    text: str
    tone: Tone = "plain"


def printable(text: object) -> str:
    """One line without control characters, so that text cannot act on a terminal."""
    return _CONTROLS.sub(" ", str(text))


def tell(line: Line) -> list[Beat]:
    """What a line adds to the story. A tick on its own adds nothing."""
    return [Beat(label, printable(text), tone) for label, text, tone in _beats(line)]


def planner_label(record: Mapping[str, Any]) -> str:
    """The planner and its model, from START's data or a campaign's figures."""
    return f"{record['planner']} ({record['model']})" if record.get("model") else str(record["planner"])


def planner_text(start: dict[str, Any]) -> str:
    """Who decided, from START's data."""
    text = planner_label(start)
    return f"{text}, {start['note']}" if start.get("note") else text


def state_text(state: dict[str, Any]) -> str:
    if state.get("stale"):
        return "the state is stale"
    return f"X {state['x']:.2f} m, Y {state['y']:.2f} m, mast {state['mast']}, {state['speed']:.2f} m/s"


def totals_text(totals: dict[str, Any]) -> str:
    parts = [
        counted(totals["decisions"], "decision"),
        f"cost {totals['cost']:g}",
        f"{totals['distance_m']:.1f} m",
        f"{totals['duration_s']:.1f} s",
        counted(totals["refusals"], "refusal"),
    ]
    if totals["best_score"] is not None:
        parts.append(f"best score {score_text(totals['best_score'])}")
    if totals["requests"]:
        parts += [counted(totals["requests"], "request"), counted(totals["tokens"], "token")]
    if "spent_usd" in totals:
        parts.append(dollars(totals["spent_usd"]))
    return ", ".join(parts)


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


def _beats(line: Line) -> list[_Raw]:
    event, data = line.first, line.first.data
    match event.kind:
        case "START":
            return [("goal", data["goal"], "choice"), ("planner", planner_text(data), "plain")]
        case "OBSERVE":
            label = {"planner": "observation", "rover": "capture"}.get(event.actor, event.actor)
            return [(label, event.message, "plain")] if event.message else []
        case "HYPOTHESIZE":
            return _reasoning(event)
        case "DECIDE":
            choice = f"#{event.decision} {event.message}, cost {event.cost or 0:g}"
            notes: list[_Raw] = [("sanitized", change["text"], "bad") for change in data.get("changes", ())]
            return [*notes, ("choice", choice, "choice")]
        case "ACT":
            return [] if data.get("repeat") else [("command", event.message, "quiet")]
        case "TICK":
            return [("tree", line.text, "quiet")] if line.ticks > 2 else []
        case "RESULT":
            return [("result", event.message, "good" if event.ok else "bad")]
        case "ERROR":
            return [("error", event.message, "bad")]
        case "SUMMARY":
            tone: Tone = "good" if data["outcome"] in GOOD_OUTCOMES else "bad"
            return [
                ("outcome", f"{data['outcome']}: {event.message}", tone),
                ("measured", state_text(data["state"]), "plain"),
                ("totals", totals_text(data["totals"]), "plain"),
            ]


def _reasoning(event: Event) -> list[_Raw]:
    beats: list[_Raw] = []
    if thought := event.data.get("thought"):
        beats.append(("thought", thought, "reason"))
    beats.append(("hypothesis", event.message, "reason"))
    belief = event.data.get("belief") or {}
    if change := belief.get("diff", {}).get("cause"):
        beats.append(("belief", f"{change['from']} → {change['to']}", "reason"))
    return beats
