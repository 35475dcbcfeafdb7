"""Writes `report.html`: one offline file that explains every tick of a run."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curiosity_bt.config.errors import InputError
from curiosity_bt.review.decision_record import decision_records
from curiosity_bt.review.history import History
from curiosity_bt.review.page import render, save, script_json
from curiosity_bt.review.pictures import PictureStore
from curiosity_bt.review.world import fraction, light_of, mast_yaw_of, threshold_of, zones_of
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.events import GOOD_OUTCOMES, REPORT_FILE, TRACE_FILE
from curiosity_bt.tracing.grouping import group
from curiosity_bt.tracing.payloads import Observation, Result, Start, Summary
from curiosity_bt.tracing.reader import UNFINISHED, Run
from curiosity_bt.tracing.story import StoryLine, planner_text, state_text, tell
from curiosity_bt.tracing.text import counted, dollars, printable, score_text

_STYLES = ("base.css", *(f"report/{name}.css" for name in ("report", "timeline", "tree", "panels")))
_PARTS = ("run", "timeline", "tree", "decision", "capture", "map", "score", "story", "player", "report")
_SCRIPTS = ("report/scripts/dom.js", "theme.js", *(f"report/scripts/{name}.js" for name in _PARTS))


def write_report(run: Run, path: Path | None = None) -> Path:
    """Writes the report, by default into the run folder, and returns its path. Raises `InputError`."""
    path = path or run.folder / REPORT_FILE
    if path.name == TRACE_FILE:
        raise InputError(f"Cannot write {path}: that is the name of a Trace. Name an .html file.")
    start, pictures = Start.of(run.start), PictureStore(run)
    passing = pictures.add(Summary.of(run.summary).image) if run.summary else None
    data = {
        **History(run.events).record(),
        "finished": run.summary is not None,
        "decisions": [vars(record) for record in decision_records(run.events)],
        "marks": list(_marks(run)),
        "captures": list(_captures(run, pictures)),
        "pictures": pictures.urls,
        "passing": passing,
        "threshold": threshold_of(start),
        "light": light_of(start),
        "zones": zones_of(start),
        "mastYaw": mast_yaw_of(start),
        "prompt": start.prompt,
    }
    html = render(
        "report/report.html",
        styles=_STYLES,
        scripts=_SCRIPTS,
        data=script_json(data),
        goal=printable(start.goal),
        language="ja" if start.language == "ja" else "en",
        planner=printable(planner_text(start)),
        ending=_ending(run),
        guards=start.guards,
        has_picture=passing is not None,
        facts=list(_facts(run)),
        totals=list(_totals(run.totals)),
        audit=audit(run),
        checked=_checked(run),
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
        account += f" Measured: {state_text(Summary.of(summary).state)}."
    tone = "good" if outcome in GOOD_OUTCOMES else "bad" if outcome == "failed" else "warn"
    if Summary.of(summary).is_unchecked_claim:
        tone = "warn"
    return {"outcome": outcome.replace("_", " "), "tone": tone, "account": account}


def _checked(run: Run) -> dict[str, Any]:
    """Who set the checks, and how each stood at the end. A survey's account says that already."""
    start = Start.of(run.start)
    if run.summary is None:
        return {"by": "operator", "results": [(each, None, "not judged") for each in start.require]}
    summary = Summary.of(run.summary)
    results = (
        []
        if start.goal_kind == "survey"
        else [(each.check, each.ok, each.measured) for each in summary.checks]
    )
    return {"by": summary.checked_by, "results": results}


def _facts(run: Run) -> Iterator[tuple[str, str]]:
    start = Start.of(run.start)
    facts = {
        "rover": start.rover,
        "robot": start.section("robot").get("profile"),
        "scenario": start.section("scenario").get("name"),
        "catalogue": start.section("agent").get("catalogue"),
        "seed": start.seed,
        "started": start.started,
        "version": start.version,
    }
    return ((name, f"{printable(value):.60}") for name, value in facts.items() if value not in (None, ""))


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
            yield event.tick, "refusal" if Result.of(event).refused else "error", event.message
        elif event.kind == "ERROR":
            yield event.tick, "error", event.message
        elif event.kind == "OBSERVE" and event.score is not None:
            yield event.tick, "capture", event.message


def _captures(run: Run, pictures: PictureStore) -> Iterator[dict[str, Any]]:
    for event in run.events:
        if event.kind == "OBSERVE" and event.score is not None:
            capture = Observation.of(event)
            state, sweep = capture.state, capture.sweep
            shots = [shot for shot in sweep if isinstance(shot, dict)] if isinstance(sweep, list) else []
            yield {
                "tick": event.tick,
                "score": event.score,
                "shown": score_text(event.score),
                "passes": capture.is_good,
                "text": event.message,
                "picture": pictures.add(capture.image),
                "place": state and (state["x"], state["y"]),
                "sweep": [score for shot in shots if (score := fraction(shot.get("score"))) is not None],
            }


def _story(run: Run) -> Iterator[tuple[str, list[tuple[int, StoryLine]]]]:
    """Each group that has something to tell: its actor, and its lines with their ticks."""
    for each in group(run.events):
        if story := [(line.first.tick, told) for line in each.lines for told in tell(line)]:
            yield each.actor, story
