"""The one operator's desk that every tab shares: what is shown, and what may be done."""

import secrets
import tempfile
import threading
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from curiosity_bt.behaviors.checks import checks_for
from curiosity_bt.common.errors import InputError, describe
from curiosity_bt.missions.embedded_session import EmbeddedSession
from curiosity_bt.missions.live import LiveMission, LiveSession, on_a_thread
from curiosity_bt.missions.operator.manual import parse_ruling
from curiosity_bt.missions.operator.steering import Steer
from curiosity_bt.missions.preview import rehearse_plan
from curiosity_bt.missions.session import MissionRequest, Series, Session
from curiosity_bt.review.live.view import View
from curiosity_bt.review.report.twin import as_foreseen
from curiosity_bt.tracing.events import FORMAT, REPORT_FILE, Event
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.reader import read_run
from curiosity_bt.trees.approval import Proposal
from curiosity_bt.world.places import Place

BUSY = "A mission is running already. Stop it first."


@dataclass(frozen=True)
class Past:
    """A mission that is over. Its report has a key of its own, so that its address moves nothing."""

    key: str
    report: Path
    listed: dict[str, Any]


class Desk:
    """Call it on one thread. Nothing here waits: what takes time gives a future."""

    is_embedded = True

    def __init__(self, session: Session, series: Series) -> None:
        """Raises `InputError` if no mission could start with these settings."""
        self._session, self._series, self._live = session, series, LiveSession(session, series.config)
        self._catalogue = series.spec_for(MissionRequest(goal="Any goal", kind="free")).catalogue
        self._following: Future[None] | None = None
        self._cancelled = threading.Event()  # Of the latest rehearsal.
        self._is_closed = False
        self._name = secrets.token_hex(8)
        self._count = 0
        self.trouble = ""
        """What went wrong after its request was answered."""
        self.past: list[Past] = []
        self.view = self._ground = View("ground", Path(), self._as_it_stands())

    @property
    def is_busy(self) -> bool:
        """From a mission's request until its report is written."""
        return self._following is not None and not self._following.done()

    def ground(self) -> dict[str, Any]:
        return dict(self._ground.since(None)[0]["addition"])

    def offers(self) -> dict[str, Any]:
        return {
            "subtrees": [(each.signature, each.description) for each in self._catalogue],
            "check_forms": [kind.form for kind in checks_for(self._series.config.robot).values()],
            "can_mark": self.is_embedded,
        }

    def status(self) -> dict[str, Any]:
        mission, proposal = self._live.mission, self._shown_proposal()
        phase = "idle"
        if mission and self.is_busy:
            phase = "ending" if not mission.is_open else "paused" if mission.is_paused else "running"
        return {
            "phase": phase,
            "takesHints": bool(mission and not mission.request.is_by_hand),
            "proposal": proposal and self._described(proposal),
            "trouble": self.trouble,
            "past": len(self.past),
        }

    def start(self, request: MissionRequest) -> Future[None]:
        """The future is done once the mission has begun, and raises why it could not."""
        if self.is_busy or self._is_closed:
            raise InputError(BUSY)
        self._cancelled.set()
        self._count, self.trouble = self._count + 1, ""
        mission, begun = self._live.start(request), Future[None]()
        begun.set_running_or_notify_cancel()
        self._following = on_a_thread(lambda: self._follow(mission, begun))
        return begun

    def stop(self) -> None:
        self._cancelled.set()
        self.trouble = ""
        if not self.is_busy and self.is_embedded and self._series.config.sim.start_rolling:
            self.start(MissionRequest.of_choice("stop"))
        else:
            self._live.stop().add_done_callback(self._note_failure)

    def steer(self, steer: Steer) -> None:
        mission = self._live.mission
        if why_not := mission.steer(steer) if mission else "No mission is running.":
            raise InputError(why_not)

    def answer(self, key: str, ruling: str) -> None:
        """`key` names the proposal that the operator saw, and `ruling` is a line as the console takes it."""
        mission, proposal = self._live.mission, self._shown_proposal()
        if mission and proposal and key == self._key_of(proposal):
            if mission.is_paused:
                raise InputError("The mission is paused. Resume it, and then answer.")
            if mission.answer(proposal, parse_ruling(ruling, proposal)):
                return
        raise InputError("That proposal no longer waits, so your answer was not used.")

    def check(self, request: MissionRequest) -> Future[object]:
        """The future raises what would keep it from starting."""
        return on_a_thread(lambda: self._series.spec_for(request))

    def rehearse(self, request: MissionRequest) -> Future[None]:
        """Shows the twin's run in place of the last mission. A start, a stop or another one cancels it."""
        if self.is_busy:
            raise InputError(BUSY)
        self._cancelled.set()
        self._cancelled = cancelled = threading.Event()
        state = self._live.state()
        return on_a_thread(lambda: self._rehearse(request, state.result(), cancelled))

    def mark(self, word: str, x_m: float, y_m: float) -> None:
        """Names a place. A mission that is running keeps the places that it began with."""
        known, place = self._live.known, Place(round(x_m, 3), round(y_m, 3))
        name = known.places.with_mark(word, place).name_of(word)

        def keep() -> None:
            carryover = self._series.carryover
            self._series.carryover = replace(carryover, marks={**carryover.marks, name: place.point})
            known.places = known.places.with_mark(name, place)
            self.view.add_place(name, *place.point)

        self._live.in_turn(keep)
        if self.is_busy:
            self.view.add_place(name, *place.point)

    def close(self) -> None:
        """Waits until the rover is stopped, and any run is closed."""
        self._is_closed = True
        self._cancelled.set()
        self._live.close()
        if self._following:
            self._following.result()

    def _begin(self, start: Event) -> View:
        """The view of a mission that has just begun."""
        assert isinstance(self._session, EmbeddedSession) and self._session.folder
        return View("mission", self._session.folder, start)

    def _follow(self, mission: LiveMission, begun: Future[None]) -> None:
        def show(event: Event) -> None:
            if begun.done():
                self.view.add(event)
            else:
                self.view = self._begin(event)
                begun.set_result(None)

        told = mission.listen(show)
        error = told.exception()
        if not begun.done():
            begun.set_exception(error or InputError("The mission did not start."))
            return
        self._note_failure(told)
        folder = Path(told.result() or "") if error is None else None
        self._end(self.view, folder)

    def _end(self, view: View, folder: Path | None) -> None:
        is_here = folder is not None and (folder / REPORT_FILE).is_file()
        view.close(folder if is_here else None)
        if folder and is_here:
            key, ending = secrets.token_urlsafe(16), view.heading["ending"]
            listed = {name: view.heading[name] for name in ("goal", "isOwnPlan")}
            listed.update(
                outcome=ending["outcome"], tone="bad" if view.heading["brokenRules"] else ending["tone"]
            )
            self.past.append(Past(key, folder / REPORT_FILE, {**listed, "key": key, "folder": folder.name}))

    def _rehearse(self, request: MissionRequest, state: Any, cancelled: threading.Event) -> None:
        if state is None or state.get("stale"):
            raise InputError("The rover's state is not known, so the twin has nowhere to start.")
        spec = self._series.spec_for(request)
        with tempfile.TemporaryDirectory() as scratch:
            rehearsal = rehearse_plan(
                spec, state=state, folder=RunFolder(Path(scratch)), is_cancelled=cancelled.is_set
            )
            if cancelled.is_set():
                return
            run = as_foreseen(read_run(Path(scratch)))
        view = View("rehearsal", run.folder, run.start)
        for event in run.events[1:]:
            view.add(event)
        view.close()
        dark = str(rehearsal.dark or "")
        view.heading.update(
            isRefused=rehearsal.refusal is not None, dark="" if dark == str(rehearsal.bright) else dark
        )
        if not cancelled.is_set():
            self.view = view

    def _as_it_stands(self) -> Event:
        """A START that no mission follows, which gives the map its places, its zones and the rover."""
        config, state = self._series.config.model_dump(mode="json"), self._live.state().result()
        data = {"format": FORMAT, "goal": "", "planner": "", "seed": 0, "config": config, "state": state}
        return Event(0, 0.0, 0, "START", "operator", None, "", data)

    def _shown_proposal(self) -> Proposal | None:
        """The open one, once its route is in the view."""
        mission, view = self._live.mission, self.view
        proposal = mission.proposal if mission and mission.is_open else None
        is_shown = proposal and view.proposed == proposal.decision and "ending" not in view.heading
        return proposal if is_shown else None

    def _key_of(self, proposal: Proposal) -> str:
        return f"{self._name}.{self._count}.{proposal.decision}"

    def _described(self, proposal: Proposal) -> dict[str, Any]:
        known = proposal.catalogue.known
        steps = [
            known[each.name].signature if each.name in known else each.name for each in proposal.plan.steps
        ]
        return {"key": self._key_of(proposal), "plan": proposal.plan.text, "steps": steps}

    def _note_failure(self, done: Future[Any]) -> None:
        if error := done.exception():
            self.trouble = str(error) if isinstance(error, InputError) else describe(error)
