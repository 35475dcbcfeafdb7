"""Writes `report.html`: one offline file that explains every tick of a run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curiosity_bt.config.errors import InputError
from curiosity_bt.review.decisions import dossiers_of
from curiosity_bt.review.history import History
from curiosity_bt.review.page import render, save, script_json
from curiosity_bt.review.pictures import Album
from curiosity_bt.review.world import fraction, light_of, mast_yaw_of, threshold_of
from curiosity_bt.rover.vocabulary import score_text
from curiosity_bt.tracing.audit import CHECKS, audit
from curiosity_bt.tracing.events import GOOD_OUTCOMES, REPORT_FILE, TRACE_FILE
from curiosity_bt.tracing.grouping import group
from curiosity_bt.tracing.reader import UNFINISHED, Run, section
from curiosity_bt.tracing.story import Beat, counted, dollars, planner_text, printable, state_text, tell

_STYLES = ("base.css", "report.css", "timeline.css", "tree.css", "panels.css")
_SCRIPTS = (
    "dom.js",
    "theme.js",
    "run.js",
    "timeline.js",
    "tree.js",
    "decision.js",
    "capture.js",
    "map.js",
    "score.js",
    "story.js",
    "player.js",
    "report.js",
)


def write_report(run: Run, path: Path | None = None) -> Path:
    """Writes the report, by default into the run folder, and returns its path. Raises `InputError`."""
    path = path or run.folder / REPORT_FILE
    if path.name == TRACE_FILE:
        raise InputError(f"Cannot write {path}: that is the name of a Trace. Name an .html file.")
    start, album = run.start.data, Album(run)
    passing = album.add(run.summary.data.get("image")) if run.summary else None
    data = {
        **History(run.events).record(),
        "finished": run.summary is not None,
        "decisions": [vars(dossier) for dossier in dossiers_of(run.events)],
        "marks": list(_marks(run)),
        "captures": list(_captures(run, album)),
        "pictures": album.urls,
        "passing": passing,
        "threshold": threshold_of(run),
        "light": light_of(run),
        "mastYaw": mast_yaw_of(run),
        "prompt": str(start.get("prompt") or ""),
    }
    html = render(
        "report.html",
        styles=_STYLES,
        scripts=_SCRIPTS,
        data=script_json(data),
        goal=printable(start["goal"]),
        language="ja" if start.get("language") == "ja" else "en",
        planner=printable(planner_text(start)),
        ending=_ending(run),
        has_picture=passing is not None,
        facts=list(_facts(run)),
        totals=list(_totals(run.totals)),
        audit=audit(run),
        checks=CHECKS,
        story=list(_story(run)),
        counted=counted,
    )
    return save(html, path)


def _ending(run: Run) -> dict[str, str]:
    outcome, summary = run.outcome, run.summary
    if summary is None:
        return {"outcome": outcome, "tone": "warn", "account": UNFINISHED}
    account = printable(summary.message)
    if outcome == "done":
        account += f" Measured: {state_text(summary.data['state'])}."
    tone = "good" if outcome in GOOD_OUTCOMES else "bad" if outcome == "failed" else "warn"
    return {"outcome": outcome.replace("_", " "), "tone": tone, "account": account}


def _facts(run: Run) -> Iterator[tuple[str, str]]:
    start = run.start.data
    facts = {
        "rover": start.get("rover"),
        "scenario": section(run, "scenario").get("name"),
        "catalogue": section(run, "agent").get("catalogue"),
        "seed": start["seed"],
        "started": start.get("started"),
        "version": start.get("version"),
    }
    return ((name, f"{printable(value):.60}") for name, value in facts.items() if value is not None)


def _totals(totals: dict[str, Any]) -> Iterator[tuple[str, str, str]]:
    """A label, a figure and its unit."""
    yield "decision" if totals["decisions"] == 1 else "decisions", f"{totals['decisions']:,}", ""
    yield "cost", f"{totals['cost']:,.1f}".removesuffix(".0"), ""
    yield "distance", f"{totals['distance_m']:,.1f}", "m"
    yield "rover time", f"{totals['duration_s']:,.1f}", "s"
    yield "refusal" if totals["refusals"] == 1 else "refusals", f"{totals['refusals']:,}", ""
    yield "best score", "–" if totals["best_score"] is None else score_text(totals["best_score"]), ""
    if totals["requests"]:
        yield "tokens", f"{totals['tokens']:,}", ""
        yield "model time", f"{totals['latency_s']:,.1f}", "s"
    if "spent_usd" in totals:
        yield "spent", dollars(totals["spent_usd"]), ""


def _marks(run: Run) -> Iterator[tuple[int, str, str]]:
    """What the timeline points out: a tick, a kind and a text."""
    for event in run.events:
        if event.kind == "DECIDE":
            yield event.tick, "decision", f"#{event.decision} {event.message}"
        elif event.kind == "RESULT" and not event.ok:
            yield event.tick, "refusal" if event.data.get("refused") else "error", event.message
        elif event.kind == "ERROR":
            yield event.tick, "error", event.message
        elif event.kind == "OBSERVE" and event.score is not None:
            yield event.tick, "capture", event.message


def _captures(run: Run, album: Album) -> Iterator[dict[str, Any]]:
    for event in run.events:
        if event.kind == "OBSERVE" and event.score is not None:
            state, sweep = event.data.get("state"), event.data.get("sweep")
            shots = [shot for shot in sweep if isinstance(shot, dict)] if isinstance(sweep, list) else []
            yield {
                "tick": event.tick,
                "score": event.score,
                "shown": score_text(event.score),
                "passes": bool(event.data.get("is_good")),
                "text": event.message,
                "picture": album.add(event.data.get("image")),
                "place": state and (state["x"], state["y"]),
                "sweep": [score for shot in shots if (score := fraction(shot.get("score"))) is not None],
            }


def _story(run: Run) -> Iterator[tuple[str, list[tuple[int, Beat]]]]:
    """Each group that has something to tell: its actor, and its beats with their ticks."""
    for each in group(run.events):
        if beats := [(line.first.tick, beat) for line in each.lines for beat in tell(line)]:
            yield each.actor, beats
