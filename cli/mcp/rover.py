"""What the tools do. A step runs as a task of its own, so that a call can answer before the step is over."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, NamedTuple

from curiosity_bt.agent.external import ExternalPlanner
from curiosity_bt.agent.pictures import for_a_model
from curiosity_bt.agent.planner import Decision
from curiosity_bt.cli.mcp.mission import ClientMission
from curiosity_bt.cli.mcp.tools import MissionArguments, Tools
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.live import LiveSession
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.missions.session import MissionRequest, Series
from curiosity_bt.trees.catalogue import Catalogue

Progress = Callable[[str], Awaitable[None]]
PATIENCE_S = 20.0
"""The longest that a call takes. Clients give up after 60 s, whatever progress they are sent."""
_PROGRESS_S = 0.5
_AT_ONCE_S = 1.0  # The longest that `abort` and `status` wait for the session's thread.
_FREE = MissionRequest(goal="Steps chosen by an MCP client", kind="free")


class Answer(NamedTuple):
    values: dict[str, Any]
    jpeg: bytes | None = None
    is_error: bool = False


class Rover:
    def __init__(self, session: LiveSession, series: Series, *, patience_s: float = PATIENCE_S) -> None:
        self._session, self._series, self._patience_s = session, series, patience_s
        self.tools = Tools(series.config, load_catalogue(series.config))
        self._offered: Catalogue | None = None  # What the request's goal offers, if the client gave one.
        self._request = _FREE
        self._mission: ClientMission | None = None
        self._work: asyncio.Task[Answer] | None = None  # The latest step or start, until a call has told it.
        self._is_called_off = False  # Whether that work must start nothing more.
        self._was_cancelled = False  # Whether a cancel has cut the request's mission short.
        self._told: ClientMission | None = None  # The latest mission whose end the client was told.

    async def call(self, tool: str, arguments: Mapping[str, Any], progress: Progress) -> Answer:
        """Bad input is an error. A refusal is not: it is a result, with its reason."""
        arguments = json.loads(self._series.endpoint.scrub(json.dumps(arguments, ensure_ascii=False)))
        try:
            answer = await self._answer(tool, arguments, progress)
        except InputError as error:
            return Answer({"ok": False, "result": str(error)}, is_error=True)
        if answer.values.get("outcome"):
            self._told = self._mission
        return answer

    async def close(self) -> None:
        """Aborts any mission, and waits until its run is closed."""
        self._call_off()
        await self._end_mission()

    @property
    def _is_busy(self) -> bool:
        return self._work is not None and not self._work.done()

    async def _answer(self, tool: str, arguments: Mapping[str, Any], progress: Progress) -> Answer:
        mission = self._mission
        if tool == "abort":
            return Answer(await self._abort())
        if tool == "status" or (tool == "report_status" and not (mission and mission.awaits_a_report)):
            return Answer(await self._status())
        if tool == "wait_for_step":
            return await self._watch(self._work, progress) if self._work else Answer(await self._status())
        if tool == "start_mission":
            given = MissionArguments.of(arguments)
            request = MissionRequest(goal=given.goal, require=tuple(given.require))
            # Bad input ends no mission.
            spec = self._series.spec_for(replace(request, planner=ExternalPlanner()))
            await self._until_free()
            self._request, self._offered = request, spec.catalogue
            return await self._begin(self._start, progress)
        goes_on = self._request is not _FREE and (self._was_cancelled or (mission and mission.is_open))
        offered = self._offered if goes_on else None
        decision = self.tools.decision(tool, arguments, self._session.known.places, offered)
        await self._until_free()
        return await self._step(decision, progress)

    async def _until_free(self) -> None:
        if self._work is not None and self._is_called_off:  # A client may call at once after its cancel.
            await asyncio.wait([self._work], timeout=self._patience_s / 2)
        if self._is_busy:
            raise InputError("Another step is running. Call wait_for_step for its result, or abort.")

    async def _step(self, decision: Decision, progress: Progress) -> Answer:
        """Says so if it must start a mission, and starts none while the last one's end is news."""
        mission, note = self._mission, None
        is_open = mission is not None and mission.is_open
        outcome = mission.outcome if mission and mission.request is self._request else None
        if self._was_cancelled and outcome in (None, "aborted"):
            note = (
                "A cancelled call stopped the rover and ended the run. "
                "This step started a new one, with the same goal and checks."
            )
        elif mission is not None and not is_open and mission is not self._told:
            self._told = mission
            text = "The mission has ended, so this step did not run. Call start_mission for another."
            return Answer({**mission.report(), "ok": False, "result": text}, is_error=True)
        elif not is_open:
            self._request, note = _FREE, "No mission was open, so this step started one with no checks."
        extra: dict[str, Any] = {"note": note} if note else {}
        if mission is not None and self._work is not None and mission.results:
            extra["previous_step"] = mission.results[-1]

        async def run() -> Answer:
            if note:
                await self._start()
            mission = self._mission
            assert mission is not None
            mission.decide(decision)
            await mission.until_turn()
            jpeg = self._session.picture(mission.picture) if mission.picture else None
            return Answer({**mission.step_report(), **extra}, for_a_model(jpeg) if jpeg else None)

        return await self._begin(run, progress)

    async def _start(self) -> Answer:
        await self._end_mission()
        if self._is_called_off:
            raise InputError("An abort came while this call waited for the last mission to end. Nothing ran.")
        self._mission = mission = ClientMission(self._session, self._request)
        await mission.until_turn()
        return Answer({"ok": True, **mission.report()})

    async def _begin(self, work: Callable[[], Awaitable[Answer]], progress: Progress) -> Answer:
        self._is_called_off = self._was_cancelled = False
        self._work = asyncio.ensure_future(work())
        return await self._watch(self._work, progress)

    async def _watch(self, work: asyncio.Task[Answer], progress: Progress) -> Answer:
        clock = asyncio.get_running_loop().time
        end_s = clock() + self._patience_s
        try:
            while not (await asyncio.wait([work], timeout=min(_PROGRESS_S, self._patience_s)))[0]:
                if clock() >= end_s:
                    text = "Still running. Call wait_for_step for the result, or abort to stop."
                    return Answer({**self._standing(), "ok": None, "running": True, "result": text})
                await progress(self._standing()["doing"])
        except asyncio.CancelledError:  # It may be a person's stop button.
            if not self._is_called_off:
                self._was_cancelled = True
                self._call_off()
            raise
        if work is self._work:
            self._work = None
        if work.exception():
            self._told = self._mission
        return work.result()

    def _call_off(self) -> None:
        self._is_called_off = True
        if self._mission is not None:
            self._mission.abort()

    async def _end_mission(self) -> None:
        if self._mission is not None:
            self._mission.abort()
            await asyncio.wait([self._mission.run])

    def _standing(self) -> dict[str, Any]:
        mission = self._mission
        doing = "No mission is open." if mission is None or mission.run.done() else mission.progress()
        return {"doing": doing, "running": self._is_busy, **(mission.report() if mission else {})}

    async def _status(self) -> dict[str, Any]:
        mission, values = self._mission, {"ok": True, **self._standing()}
        if mission is None or mission.run.done():
            values["state"] = await _soon(self._session.state())
        if mission is not None and mission.results:
            values["previous_step"] = mission.results[-1]
        values["places"] = {
            name: {
                key: value for key, value in vars(place).items() if value or isinstance(value, int | float)
            }
            for name, place in self._session.known.places
        }
        return {"result": (mission.status_text if mission else None) or values["doing"], **values}

    async def _abort(self) -> dict[str, Any]:
        mission, self._was_cancelled = self._mission, False
        self._call_off()
        if mission is None or mission.run.done():
            stopped = await _soon(self._session.stop())
            return {"result": stopped or "A stop is on its way, and is not confirmed."}
        await asyncio.wait([mission.run], timeout=_AT_ONCE_S)
        self._told = mission
        ending = "The mission is ending. Standstill is not yet confirmed."
        return {"result": "The mission has ended." if mission.outcome else ending, **mission.report()}


async def _soon(asked: Future[Any]) -> Any:
    """None if the answer takes long. The work then goes on."""
    answer = asyncio.wrap_future(asked)
    done, _ = await asyncio.wait([answer], timeout=_AT_ONCE_S)
    return answer.result() if done else None
