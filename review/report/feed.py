"""What the report's panels draw, kept up to date event by event. A whole report and a live page share it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from curiosity_bt.review.report.decision_panel import DecisionPanel
from curiosity_bt.review.report.fork import phases_of, prompts_of
from curiosity_bt.review.report.history import History, Rows
from curiosity_bt.review.report.pictures import PictureStore
from curiosity_bt.review.report.timeline import marks_of
from curiosity_bt.review.world import footprint_of, fraction, places_in, zones_of
from curiosity_bt.tracing.events import GOOD_OUTCOMES, Event
from curiosity_bt.tracing.grouping import Line, LineMerger
from curiosity_bt.tracing.payloads import Observation, Start, Summary
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.text import score_text

Cursor = Mapping[str, int]
"""How much of a feed a page has."""


class Feed:
    """Its lists only grow, so the work for an event or an addition does not depend on the run's length.

    It reads pictures from the run folder, so keep it off the tick thread. Use it on one thread at a time.
    """

    def __init__(
        self, folder: Path, start: Event, *, tell: Callable[[Line], list[Any]] = lambda _: []
    ) -> None:
        """`tell` gives a line's rows for the list `story`."""
        self._tell = tell
        self._run, self._start = Run(folder, [start]), Start.of(start)
        self.pictures = PictureStore(self._run)
        self.rows: Rows = defaultdict(list, pictures=self.pictures.urls)
        self._history, self._panel, self._merger = History(self.rows), DecisionPanel(self.rows), LineMerger()
        self._phases = phases_of(self._start)
        self._waiting: list[Event] = []  # A capture's file is written after its tick.
        self._ending = {"isOpen": True, "isCutOff": False, "endedWell": False}
        self.add(start)

    def add(self, event: Event) -> None:
        """Takes each event after START, in order."""
        self._history.add(event)
        self._panel.add(event)
        self._add_captures(before=event.tick)
        while self._phases and self._phases[0][0] <= (event.decision or 0):
            first, phase = self._phases.pop(0)
            self.rows["phases"].append({"tick": event.tick if first else 0, **phase})
        self._add_lines(self._merger.add(event))
        if event.kind == "TICK":
            return
        self.rows["places"] += [{"tick": event.tick, **place} for place in places_in(event)]
        if event.kind == "OBSERVE" and event.score is not None:
            self._waiting.append(event)
        elif event.kind == "SUMMARY":
            self.close()
            ended_well = Summary.of(event).outcome in (*GOOD_OUTCOMES, "gave_up")
            self._ending.update(isCutOff=False, endedWell=ended_well)

    def close(self) -> None:
        """No more events will come. Without a SUMMARY, the run was cut off."""
        if self._ending["isOpen"]:
            self._add_lines(self._merger.finish())
            self._add_captures(before=self._history.last_tick + 1)
            self._ending.update(isOpen=False, isCutOff=self._start.rover != "twin")

    def since(self, cursor: Cursor | None = None) -> tuple[dict[str, Any], Cursor]:
        """The JSON that a page at `cursor` lacks, and its cursor after that. With none, it is all so far."""
        self._add_captures(before=self._history.last_tick)
        news = {name: rows[(cursor or {}).get(name, 0) :] for name, rows in self.rows.items()}
        addition = {
            "facts": {
                "lastTick": self._history.last_tick,
                **self._ending,
                **({} if cursor else self._world()),
            },
            "rows": {name: rows for name, rows in news.items() if rows},
        }
        return addition, {name: len(rows) for name, rows in self.rows.items()}

    def _world(self) -> dict[str, Any]:
        start = self._start
        return {
            "isTwin": start.rover == "twin",
            "forkAt": start.fork_at,
            "footprint": footprint_of(start),
            "prompts": prompts_of(start),
            "zones": zones_of(start),
            "parentPath": start.parent.path if start.parent else [],
        }

    def _add_lines(self, lines: list[Line]) -> None:
        for line in lines:
            self.rows["marks"] += marks_of(line)
            self.rows["story"] += self._tell(line)

    def _add_captures(self, *, before: int) -> None:
        while self._waiting:
            capture = Observation.of(event := self._waiting[0])
            if event.tick >= before and self._run.file(capture.image) is None:
                return
            del self._waiting[0]
            state, sweep = capture.state, capture.sweep
            shots = [shot for shot in sweep if isinstance(shot, dict)] if isinstance(sweep, list) else []
            row = {
                "tick": event.tick,
                "score": event.score,
                "shown": score_text(event.score or 0),
                "passes": capture.is_good,
                "text": event.message,
                "picture": self.pictures.add(capture.image),
                "place": state and (state["x"], state["y"]),
                "sweep": [score for shot in shots if (score := fraction(shot.get("score"))) is not None],
            }
            self.rows["captures"].append(row)
