"""Writes `report.html`: one offline file that explains every tick of a run."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curiosity_bt.common.errors import InputError
from curiosity_bt.review.page import render, save, script_json
from curiosity_bt.review.report.decision_panel import panel_of
from curiosity_bt.review.report.fork import fork_of, phases_of, prompts_of
from curiosity_bt.review.report.headline import headline_of
from curiosity_bt.review.report.history import History
from curiosity_bt.review.report.pictures import PictureStore
from curiosity_bt.review.report.texts import Texts, catalogue
from curiosity_bt.review.report.timeline import marks_of, story_of
from curiosity_bt.review.world import fraction, zones_of
from curiosity_bt.tracing.audit import CHECKS, audit
from curiosity_bt.tracing.decisions import decisions_of
from curiosity_bt.tracing.events import GOOD_OUTCOMES, REPORT_FILE, TRACE_FILE
from curiosity_bt.tracing.grouping import group
from curiosity_bt.tracing.payloads import Observation, Start, Summary
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.text import dollars, printable, score_text

_STYLES = ("base.css", *(f"report/{name}.css" for name in ("report", "timeline", "tree", "panels")))
_PARTS = (
    "texts",
    "run",
    "timeline",
    "tree",
    "exchange",
    "decision",
    "capture",
    "map",
    "score",
    "story",
    "player",
    "report",
)
_SCRIPTS = ("report/scripts/dom.js", "theme.js", *(f"report/scripts/{name}.js" for name in _PARTS))


def write_report(run: Run, path: Path | None = None) -> Path:
    """Writes the report, by default into the run folder, and returns its path. Raises `InputError`."""
    path = path or run.folder / REPORT_FILE
    if path.name == TRACE_FILE:
        raise InputError(f"Cannot write {path}: that is the name of a Trace. Name an .html file.")
    start, pictures, fork = Start.of(run.start), PictureStore(run), fork_of(run)
    passing = pictures.add(Summary.of(run.summary).image) if run.summary else None
    language, groups, decisions = (
        "ja" if start.language == "ja" else "en",
        group(run.events),
        decisions_of(run.events),
    )
    marks, captures = marks_of(groups, decisions, fork), list(_captures(run, pictures))
    data = {
        **History(run.events).record(),
        "endedWell": run.outcome in (*GOOD_OUTCOMES, "gave_up"),
        "decisions": list(map(panel_of, decisions)),
        "marks": marks,
        "captures": captures,
        "pictures": pictures.urls,
        "passing": passing,
        "phases": phases_of(run),
        "prompts": prompts_of(start),
        "zones": zones_of(start),
        "parentPath": fork["parent"].path if fork and fork["parent"] else [],
        "texts": catalogue(),
    }
    counts = Counter(kind for _, kind, _ in marks)
    html = render(
        "report/report.html",
        styles=_STYLES,
        scripts=_SCRIPTS,
        data=script_json(data),
        t=Texts(language),
        language=language,
        start=start,
        headline=headline_of(run),
        fork=fork,
        counts=counts,
        best=max(captures, key=lambda capture: capture["score"], default=None),
        has_picture=passing is not None,
        facts=list(_facts(start)),
        totals=list(_totals(run.totals, counts)),
        audit=audit(run),
        usual_claims=CHECKS,
        checked=_checked(run),
        story=list(story_of(groups)),
        printable=printable,
    )
    return save(html, path)


def _checked(run: Run) -> dict[str, Any]:
    """Who set the checks, and how each stood at the end. A survey's account says that already."""
    start = Start.of(run.start)
    if run.summary is None:
        return {"by": "operator", "results": [(each, None, "") for each in start.require]}
    summary = Summary.of(run.summary)
    results = (
        []
        if start.goal_kind == "survey"
        else [(each.check, each.ok, each.measured) for each in summary.checks]
    )
    return {"by": summary.checked_by, "results": results}


def _facts(start: Start) -> Iterator[tuple[str, str]]:
    facts = {
        "rover": start.rover,
        "robot": start.section("robot").get("profile"),
        "scenario": start.section("scenario").get("name"),
        "catalogue": start.section("agent").get("catalogue"),
        "seed": start.seed,
        "started": start.started,
        "version": start.version,
        "note": start.note,
    }
    return ((name, f"{printable(value):.200}") for name, value in facts.items() if value not in (None, ""))


def _totals(totals: dict[str, Any], counts: Counter[str]) -> Iterator[tuple[str, str, str, str | None]]:
    """A name, a figure, its unit, and the kind of mark that it leads to."""
    yield "decisions", f"{totals['decisions']:,}", "", "decision"
    yield "cost", f"{totals['cost']:,.2f}".rstrip("0").rstrip("."), "", None
    yield "distance", f"{totals['distance_m']:,.1f}", "m", None
    yield "time", f"{totals['duration_s']:,.1f}", "s", None
    yield "refusals", f"{totals['refusals']:,}", "", "refusal"
    if counts["error"]:
        yield "errors", f"{counts['error']:,}", "", "error"
    yield "best", "–" if totals["best_score"] is None else score_text(totals["best_score"]), "", None
    if totals["requests"]:
        yield "tokens", f"{totals['tokens']:,}" if totals["tokens"] else "–", "", None
        yield "latency", f"{totals['latency_s']:,.1f}", "s", None
    if "spent_usd" in totals:
        yield "spent", dollars(totals["spent_usd"]), "", None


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
