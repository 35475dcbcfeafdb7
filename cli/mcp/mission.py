"""One mission whose planner is the client. It runs on a thread of its own, and the server watches it."""

import asyncio
from dataclasses import replace
from typing import Any

from curiosity_bt.agent.external import ExternalPlanner
from curiosity_bt.agent.planner import Decision
from curiosity_bt.behaviors.report import status_text
from curiosity_bt.missions.goals import Question
from curiosity_bt.missions.live import LiveSession
from curiosity_bt.missions.session import MissionRequest
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Observation, Result, Summary, payload_of, tick_of
from curiosity_bt.tracing.snapshot import Snapshot
from curiosity_bt.tracing.story import place_text

_MISSED = {"ok": False, "result": "The mission ended before this step could run."}


def _without_paths(foreseen: dict[str, Any]) -> dict[str, Any]:
    """A path has hundreds of points, which would fill the client's context."""
    return {
        key: _without_paths(value) if key == "dark" else value
        for key, value in foreseen.items()
        if key != "path"
    }


class ClientMission:
    """Make and use it in the event loop. Making it starts the mission.

    The client may not approve its own steps. On ROS, an operator does that through the service.
    """

    def __init__(self, session: LiveSession, request: MissionRequest) -> None:
        self._loop, self._planner = asyncio.get_running_loop(), ExternalPlanner()
        self.request = request
        self._snapshot = Snapshot()
        self._turn = asyncio.Event()  # Set while the client is asked, and once the mission is over.
        self._ran_through = False  # Whether the latest decision is a plan that has come to its end.
        self._rehearsal: dict[str, Any] = {}
        self._report: dict[str, Any] = {"goal": request.goal, "outcome": None}
        self._is_question = False
        self.results: list[dict[str, Any]] = []
        """One for each step of the latest decision."""
        self.status_text: str | None = None
        """The status in words, while the client is asked."""
        self.doing = "starting the mission"
        self.picture: str | None = None
        """The name of the last picture that the latest decision has kept."""
        self._live = session.start(replace(request, planner=self._planner))
        self.run = asyncio.wrap_future(self._live.listen(self._hear))
        """Gives the run folder, or raises why the mission could not run."""
        self.run.add_done_callback(lambda _: self._turn.set())

    @property
    def is_open(self) -> bool:
        return self._live.is_open and not self.outcome

    @property
    def outcome(self) -> str | None:
        outcome: str | None = self._report["outcome"]
        return outcome

    @property
    def awaits_a_report(self) -> bool:
        """A question is answered by a recorded `report_status`, so there that is a step."""
        return self._is_question and self.is_open

    async def until_turn(self) -> None:
        """Until the client is asked for a decision, or the mission is over. Raises why it could not run."""
        await self._turn.wait()
        if not self.is_open:
            await asyncio.shield(self.run)

    def decide(self, decision: Decision) -> None:
        self.results, self.picture, self.status_text = [], None, None
        self._ran_through, self._rehearsal = False, {}
        if not self.run.done():
            self._turn.clear()
        if self.is_open:
            self._planner.decisions.put(decision)

    def abort(self) -> None:
        self._live.abort()

    def step_report(self) -> dict[str, Any]:
        """The last step's result, and the mission. It is `ok` unless that or the decision failed."""
        report, steps = self.report(), {"steps": self.results} if len(self.results) > 1 else {}
        last = self.results[-1] if self.results else _MISSED
        if self._ran_through and not last["ok"]:  # An `except` has caught it, or no step was due.
            last, steps = {"ok": True, "result": "The plan ran to its end."}, {"steps": self.results}
        return {**last, **steps, **report, "ok": last["ok"] and report.get("ok", True)}

    def report(self) -> dict[str, Any]:
        """How the mission stands. While it is open, `outcome` is null and there is no `ok`."""
        state = {"state": self._snapshot.state} if self._snapshot.state else {}
        is_recorded = self.run.done() and self.run.exception() is None
        return {
            **self._report,
            **self._rehearsal,
            **state,
            **({"folder": self.run.result()} if is_recorded else {}),
        }

    def progress(self) -> str:
        running = [each for each in self._snapshot.nodes if each.type == "leaf" and each.status == "RUNNING"]
        return "; ".join([self.doing, *(f"{each.name}: {each.feedback}" for each in running)])

    def _hear(self, event: Event) -> None:
        """On the listener's thread. There are too many ticks to wake the event loop for."""
        if event.kind != "TICK":
            self._loop.call_soon_threadsafe(self._take, event)
            return
        self._snapshot.add(event)
        changed = (self._snapshot.nodes[index] for index, *_ in tick_of(event).get("nodes", ()))
        if any((each.name, each.status) == ("Plan", "SUCCESS") for each in changed):
            self._loop.call_soon_threadsafe(setattr, self, "_ran_through", True)

    def _take(self, event: Event) -> None:
        match payload := payload_of(event):
            case Observation(asks=True):
                self._report.update(checks=event.data["checks"], state=payload.status)
                self.doing, self.status_text = "waiting for your next step", status_text(event.data["status"])
                self._turn.set()
            case Observation(rehearsal=dict() as foreseen):
                self._rehearsal = {"rehearsal": {"text": event.message, **_without_paths(foreseen)}}
            case Observation(line=int()):
                self.doing = f"{place_text(payload)}: {event.message}"
            case Observation(image=str()):
                self.picture = payload.image
            case Result():
                optional = {
                    "error_reason": event.error_reason,
                    "error_code": payload.error_code,
                    "score": event.score,
                    "cost": event.cost,
                    "line": payload.line,
                    "round": payload.round or None,
                }
                self.results.append(
                    {"ok": event.ok, "result": event.message, "refused": payload.refused}
                    | {name: value for name, value in optional.items() if value not in (None, "")}
                )
            case Summary():
                self._report.update(
                    {name: event.data[name] for name in ("outcome", "checks", "checked_by", "account")},
                    ok=event.ok,
                )
                self.doing, self.status_text = "over", None
        if event.kind == "START":
            self._report["goal"] = event.message
            self._is_question = event.data["goal_kind"] == Question.kind
        elif event.kind == "DECIDE":
            self.doing = event.message
