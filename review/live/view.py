"""What the live page shows of one run: the report's feed, and with it the heading and the story."""

import threading
import uuid
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal, NamedTuple

from curiosity_bt.review.report import totals_of
from curiosity_bt.review.report.feed import Cursor, Feed
from curiosity_bt.review.report.headline import headline_of
from curiosity_bt.review.report.timeline import story_of
from curiosity_bt.tracing.audit import audit
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.grouping import Group, Line
from curiosity_bt.tracing.payloads import Choice, Start, Summary
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.text import printable
from curiosity_bt.tracing.totals import Totals

Kind = Literal["ground", "mission", "rehearsal"]
"""`ground` is the rover where it stands, before any mission."""
_OWN_PLAN = "Run the plan"


class Bookmark(NamedTuple):
    """How much of which view a page has."""

    view: str
    cursor: Cursor


class View:
    """One thread adds the events, and any may ask for the news. Keep it off the tick thread."""

    def __init__(self, kind: Kind, folder: Path, start: Event) -> None:
        self.kind, self.name = kind, uuid.uuid4().hex
        self.version = 0
        """It grows with each change."""
        self.proposed: int | None = None
        """The last decision whose proposal, and so its route, is in the feed."""
        self._run, self._lock = Run(folder, [start]), threading.Lock()
        self._feed, self._totals = Feed(folder, start, tell=_story_rows), Totals.of([start])
        given = Start.of(start)
        self.heading: dict[str, Any] = {
            "kind": kind,
            "goal": printable(given.goal),
            "isOwnPlan": given.goal_kind == "plan" and given.goal == _OWN_PLAN,
            "planner": printable(given.planner_label),
            "checks": [{"check": each} for each in given.require],
            "checkedBy": "operator",
        }

    def add(self, event: Event) -> None:
        with self._lock:
            self._run.events.append(event)
            self._feed.add(event)
            self._totals.add(event)
            self.proposed = event.decision if "proposal" in event.data else self.proposed
            if event.kind == "DECIDE" and not self.heading["checks"] and (own := Choice.of(event).require):
                self.heading.update(checks=[{"check": each} for each in own], checkedBy="planner")
            self.version += 1
        if event.kind == "SUMMARY":
            self._conclude()

    def add_place(self, name: str, x_m: float, y_m: float) -> None:
        with self._lock:
            self._feed.rows["places"].append(
                {"tick": self._run.events[-1].tick, "name": name, "x": x_m, "y": y_m}
            )
            self.version += 1

    def close(self, folder: Path | None = None) -> None:
        """No more events will come. With its run folder, it is audited."""
        if self._run.summary is None:
            self._conclude()
        if folder:
            broken = {each.check for each in audit(Run(folder, self._run.events)).breaches}
            self._head(brokenRules=len(broken))

    def since(self, bookmark: Bookmark | None) -> tuple[dict[str, Any], Bookmark]:
        """The JSON that a page lacks, and its bookmark after that."""
        cursor = bookmark.cursor if bookmark and bookmark.view == self.name else None
        with self._lock:
            addition, after = self._feed.since(cursor)
            totals = list(totals_of(self._totals.record(), is_twin=self.kind == "rehearsal"))
            news = {"view": self.name, "isWhole": cursor is None, "addition": addition, "totals": totals}
            return {**news, "heading": dict(self.heading)}, Bookmark(self.name, after)

    def _conclude(self) -> None:
        with self._lock:
            self._feed.close()
        ending: dict[str, Any] = {"ending": asdict(headline_of(self._run))}
        if self._run.summary and (summary := Summary.of(self._run.summary)).checks:
            ending.update(checks=[each.model_dump() for each in summary.checks], checkedBy=summary.checked_by)
        self._head(**ending)

    def _head(self, **changes: Any) -> None:
        with self._lock:
            self.heading.update(changes)
            self.version += 1


def _story_rows(line: Line) -> list[Any]:
    """The heading tells the outcome, and the decision's panel lists the plan."""
    return [
        (tick, told.label, told.tone, asdict(phrase) if phrase else told.text)
        for _, lines in story_of([Group(line.first.actor, [line])])
        for tick, told, phrase in lines
        if told.label not in ("outcome", "plan")
    ]
