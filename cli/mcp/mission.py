"""One mission whose planner is the client. It runs on the session's thread, and the server watches it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from curiosity_bt.agent.external import ExternalPlanner
from curiosity_bt.agent.planner import Decision
from curiosity_bt.behaviors.report import status_text
from curiosity_bt.missions.goals import Question
from curiosity_bt.missions.session import MissionRequest, Session
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Approval, Observation, Result, Summary, payload_of
from curiosity_bt.tracing.snapshot import Snapshot
from curiosity_bt.trees.approval import Approver, Proposal


class _OthersApprove(Approver):
    """The client may not approve its own steps. On ROS, an operator does that through the service."""

    def ask(self, proposal: Proposal) -> None:
        return

    def poll(self, tick: int) -> Approval | None:
        return None


class ClientMission:
    """Make and use it in the event loop. Making it starts the mission."""

    def __init__(self, session: Session, request: MissionRequest, thread: Executor) -> None:
        self._loop, self._planner = asyncio.get_running_loop(), ExternalPlanner()
        self.request = request
        self._snapshot = Snapshot()
        self._turn = asyncio.Event()  # Set while the client is asked, and once the mission is over.
        self._is_aborted = False
        self._report: dict[str, Any] = {"goal": request.goal, "outcome": None}
        self._is_question = False
        self.results: list[dict[str, Any]] = []
        """One for each step of the latest decision."""
        self.status_text: str | None = None
        """The status in words, while the client is asked."""
        self.doing = "starting the mission"
        self.picture: str | None = None
        """The name of the last picture that the latest decision has kept."""
        self.run = self._loop.run_in_executor(thread, self._runner(session, request))
        """Gives the run folder, or raises why the mission could not run."""
        self.run.add_done_callback(lambda _: self._turn.set())

    @property
    def is_open(self) -> bool:
        return not (self.run.done() or self._is_aborted or self.outcome)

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
        if not self.run.done():
            self._turn.clear()
        if self.is_open:
            self._planner.decisions.put(decision)

    def abort(self) -> None:
        self._is_aborted = True

    def step_report(self) -> dict[str, Any]:
        """The last step's result, and the mission. It is `ok` only if neither has failed."""
        report, missed = (
            self.report(),
            {"ok": False, "result": "The mission ended before this step could run."},
        )
        last = self.results[-1] if self.results else missed
        steps = {"steps": self.results} if len(self.results) > 1 else {}
        return {**last, **steps, **report, "ok": last["ok"] and report.get("ok", True)}

    def report(self) -> dict[str, Any]:
        """How the mission stands. While it is open, `outcome` is null and there is no `ok`."""
        state = {"state": self._snapshot.state} if self._snapshot.state else {}
        is_recorded = self.run.done() and self.run.exception() is None
        return {**self._report, **state, **({"folder": self.run.result()} if is_recorded else {})}

    def progress(self) -> str:
        running = [each for each in self._snapshot.nodes if each.type == "leaf" and each.status == "RUNNING"]
        return "; ".join([self.doing, *(f"{each.name}: {each.feedback}" for each in running)])

    def _runner(self, session: Session, request: MissionRequest) -> Callable[[], str | None]:
        def sink(event: Event) -> None:
            if event.kind == "TICK":  # There are too many to wake the event loop for.
                self._snapshot.add(event)
            else:
                self._loop.call_soon_threadsafe(self._take, event)

        return lambda: session.run(
            replace(request, planner=self._planner),
            sink=sink,
            approver=_OthersApprove(),
            interrupted=lambda: self._is_aborted,
        )

    def _take(self, event: Event) -> None:
        match payload := payload_of(event):
            case Observation(asks=True):
                self._report.update(checks=event.data["checks"], state=payload.status)
                self.doing, self.status_text = "waiting for your next step", status_text(event.data["status"])
                self._turn.set()
            case Observation(image=str()):
                self.picture = payload.image
            case Result():
                optional = {
                    "error_reason": event.error_reason,
                    "error_code": payload.error_code,
                    "score": event.score,
                    "cost": event.cost,
                    "line": event.data.get("line"),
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
