"""The desk of `serve --ros`. The supervisor has the places, the zones and the run folders."""

import contextlib
import dataclasses
import tempfile
from concurrent.futures import Future
from pathlib import Path

from curiosity_bt.cli.serve.deadman import Deadman
from curiosity_bt.cli.serve.desk import Desk
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.live import LiveMission
from curiosity_bt.missions.session import MissionRequest, Series, Session
from curiosity_bt.review.live.view import View
from curiosity_bt.tracing.events import TRACE_FILE, Event
from curiosity_bt.tracing.payloads import Start
from curiosity_bt.tracing.reader import parse_event

_OF_THE_WORLD = ("robot", "places", "guards", "skills", "limits")
_NEWEST = 5


class RosDesk(Desk):
    is_embedded = False

    def __init__(self, session: Session, series: Series) -> None:
        super().__init__(session, dataclasses.replace(series, planner="baseline"))
        self._deadman = Deadman(series)
        self._last_folder: Path | None = None
        self._nowhere = tempfile.TemporaryDirectory()
        # Only a mission's start tells the supervisor's places and zones.
        self.start(MissionRequest.of_choice("report_status")).add_done_callback(self._note_failure)

    def close(self) -> None:
        with contextlib.closing(self._deadman), self._nowhere:
            super().close()

    def start(self, request: MissionRequest) -> Future[None]:
        if not self.is_busy:
            self._deadman.arm()
        return super().start(request)

    def mark(self, word: str, x_m: float, y_m: float) -> None:
        raise InputError("The supervisor takes no place from a map. Add it to its places.yaml.")

    def _follow(self, mission: LiveMission, begun: Future[None]) -> None:
        try:
            super()._follow(mission, begun)
        finally:
            self._deadman.disarm()

    def _begin(self, start: Event) -> View:
        """Plans are checked and rehearsed here, so they need the supervisor's world."""
        given, series = Start.of(start), self._series
        world = {name: given.section(name) for name in _OF_THE_WORLD}
        series.config = series.source.load(recorded={**series.config.model_dump(mode="json"), **world})
        series.carryover = given.carryover
        return View("mission", self._folder_of(given) or Path(self._nowhere.name), start)

    def _end(self, view: View, folder: Path | None) -> None:
        self._last_folder = folder or self._last_folder
        places, series = self._live.known.places, self._series
        marks = {name: place.point for name, place in places if name not in places.declared}
        series.carryover = dataclasses.replace(series.carryover, home=marks.pop("start", None), marks=marks)
        super()._end(view, folder)

    def _folder_of(self, start: Start) -> Path | None:
        """The pictures are there. It is named only at the end, but lies beside the last one, or within it."""
        last = self._last_folder
        traces = (
            [each for near in (last, last.parent) for each in near.glob(f"*/{TRACE_FILE}")] if last else []
        )
        with contextlib.suppress(OSError):
            for trace in sorted(traces, key=lambda each: each.stat().st_mtime)[-_NEWEST:]:
                with contextlib.suppress(ValueError), trace.open("rb") as lines:
                    if parse_event(lines.readline()).data.get("goal_id") == start.goal_id:
                        return trace.parent
        return None
