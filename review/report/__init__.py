"""Writes `report.html`: one offline file that explains every tick of a run."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curiosity_bt.common.errors import InputError
from curiosity_bt.review.page import render, save, script_json
from curiosity_bt.review.report.feed import Feed
from curiosity_bt.review.report.fork import changes_of, fork_of
from curiosity_bt.review.report.headline import headline_of
from curiosity_bt.review.report.texts import Texts, catalogue
from curiosity_bt.review.report.timeline import story_of
from curiosity_bt.review.report.twin import as_foreseen
from curiosity_bt.tracing.audit import CHECKS, audit
from curiosity_bt.tracing.events import REPORT_FILE, TRACE_FILE
from curiosity_bt.tracing.grouping import group
from curiosity_bt.tracing.payloads import Start, Summary
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.text import dollars, printable, score_text, shortened

STYLES = ("base.css", *(f"report/{name}.css" for name in ("report", "timeline", "tree", "panels")))
_PARTS = (
    "texts",
    "run",
    "timeline",
    "tree",
    "exchange",
    "decision",
    "capture",
    "frame",
    "ground",
    "map",
    "score",
    "story",
    "player",
    "report",
)
SCRIPTS = ("report/scripts/dom.js", "theme.js", *(f"report/scripts/{name}.js" for name in _PARTS))


def write_report(run: Run, path: Path | None = None) -> Path:
    """Writes the report, by default into the run folder, and returns its path. Raises `InputError`."""
    path = path or run.folder / REPORT_FILE
    if path.name == TRACE_FILE:
        raise InputError(f"Cannot write {path}: that is the name of a Trace. Name an .html file.")
    start = Start.of(run.start)
    is_twin, language = start.rover == "twin", "ja" if start.language == "ja" else "en"
    run = as_foreseen(run) if is_twin else run
    feed = Feed(run.folder, run.start)
    passing = feed.pictures.add(Summary.of(run.summary).image) if run.summary else None  # At full size.
    for event in run.events[1:]:
        feed.add(event)
    if not run.is_running:
        feed.close()
    data = {"run": feed.since()[0], "passing": passing, "texts": catalogue()}
    counts = Counter(kind for _, kind, _ in feed.rows["marks"])
    counts.update(decision=(totals := run.totals)["decisions"], fork=start.fork_at is not None)
    html = render(
        "report/report.html",
        styles=STYLES,
        scripts=SCRIPTS,
        data=script_json(data),
        t=Texts(language),
        language=language,
        start=start,
        headline=headline_of(run),
        is_twin=is_twin,
        fork=fork_of(run),
        changes=changes_of(start),
        counts=counts,
        best=max(feed.rows["captures"], key=lambda capture: capture["score"], default=None),
        has_picture=passing is not None,
        facts=list(_facts(start)),
        totals=list(totals_of(totals, errors=counts["error"], is_twin=is_twin)),
        audit=None if is_twin or run.is_running else audit(run),
        usual_claims=CHECKS,
        checked=_checked(run),
        story=list(story_of(group(run.events))),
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
    return (
        (name, shortened(printable(value), 200)) for name, value in facts.items() if value not in (None, "")
    )


def totals_of(
    totals: dict[str, Any], *, errors: int = 0, is_twin: bool
) -> Iterator[tuple[str, str, str, str | None]]:
    """A name, a figure, its unit, and the kind of mark that it leads to."""
    yield "decisions", f"{totals['decisions']:,}", "", "decision"
    yield "cost", f"{totals['cost']:,.2f}".rstrip("0").rstrip("."), "", None
    yield "distance", f"{totals['distance_m']:,.1f}", "m", None
    yield "time", f"{totals['duration_s']:,.1f}", "s", None
    yield "refusals", f"{totals['refusals']:,}", "", "refusal"
    if errors:
        yield "errors", f"{errors:,}", "", "error"
    if not is_twin:
        yield "best", "–" if totals["best_score"] is None else score_text(totals["best_score"]), "", None
    if totals["requests"]:
        yield "tokens", f"{totals['tokens']:,}" if totals["tokens"] else "–", "", None
        yield "latency", f"{totals['latency_s']:,.1f}", "s", None
    if "spent_usd" in totals:
        yield "spent", dollars(totals["spent_usd"]), "", None
