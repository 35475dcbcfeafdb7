"""Serves the tools on stdio, and stops the rover when a call or the client goes away."""

import asyncio
import base64
import contextlib
import itertools
import json
import os
import signal
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from typing import Any, TextIO

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from curiosity_bt.agent.external import ExternalPlanner
from curiosity_bt.agent.pictures import for_a_model
from curiosity_bt.cli.mcp.mission import ClientMission
from curiosity_bt.cli.mcp.tools import MissionArguments, Tools
from curiosity_bt.common.errors import InputError
from curiosity_bt.common.version import VERSION
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.missions.session import MissionRequest, Series, Session

Progress = Callable[[str], Awaitable[None]]
_FREE_GOAL = "Steps chosen by an MCP client"
_PROGRESS_S = 0.5
_AT_ONCE_S = 1.0  # The longest that `abort` and `status` wait for the session's thread.


class Rover:
    """What the tools do. The session is used on one thread only, since a ROS node needs that."""

    def __init__(self, session: Session, series: Series, thread: Executor) -> None:
        self._session, self._series, self._thread = session, series, thread
        self.tools = Tools(series.config, load_catalogue(series.config))
        self._mission: ClientMission | None = None
        self._is_busy = False
        self._aborts = 0

    async def call(self, tool: str, arguments: Mapping[str, Any], progress: Progress) -> types.CallToolResult:
        """Bad input is an error. A refusal is not: it is a result, with its reason."""
        arguments = json.loads(self._series.endpoint.scrub(json.dumps(arguments, ensure_ascii=False)))
        try:
            if tool in ("status", "abort"):
                return _result(await (self._status() if tool == "status" else self._abort()))
            if tool == "start_mission":
                given = MissionArguments.of(arguments)
                request = MissionRequest(goal=given.goal, require=tuple(given.require))
                self._series.spec_for(
                    replace(request, planner=ExternalPlanner())
                )  # Bad input ends no mission.
                with self._one_at_a_time():
                    return _result({"ok": True, **(await self._start(request, progress)).report()})
            decision = self.tools.decision(tool, arguments)
            with self._one_at_a_time():
                if (mission := self._mission) is None or not mission.is_open:
                    mission = await self._start(
                        MissionRequest(goal=_FREE_GOAL, kind="free", require=()), progress
                    )
                mission.decide(decision)
                await _follow(mission, progress)
                return _result({**mission.step_result(), **mission.report()}, self._picture(mission))
        except InputError as error:
            return _result({"ok": False, "result": str(error)}, is_error=True)

    async def close(self) -> None:
        """Aborts any mission, and waits until its run is closed."""
        if self._mission is not None:
            self._mission.abort()
            await asyncio.wait([self._mission.run])

    @contextlib.contextmanager
    def _one_at_a_time(self) -> Iterator[None]:
        if self._is_busy:
            raise InputError("Another step is running. Wait for its result, or call abort.")
        self._is_busy = True
        try:
            yield
        except asyncio.CancelledError:  # Nobody would be watching the rover any more.
            if self._mission is not None:
                self._mission.abort()
            raise
        finally:
            self._is_busy = False

    async def _start(self, request: MissionRequest, progress: Progress) -> ClientMission:
        aborts = self._aborts
        await self.close()
        if self._aborts != aborts:
            raise InputError("An abort came while this call waited for the last mission to end. Nothing ran.")
        self._mission = ClientMission(self._session, request, self._thread)
        await _follow(self._mission, progress)
        return self._mission

    async def _status(self) -> dict[str, Any]:
        mission = self._mission
        if mission is not None and not mission.run.done():
            return {"doing": mission.progress(), **mission.report()}
        state = await self._soon(self._session.state)
        return {"doing": "No mission is open.", **(mission.report() if mission else {}), "state": state}

    async def _abort(self) -> dict[str, Any]:
        mission, self._aborts = self._mission, self._aborts + 1
        if mission is None or mission.run.done():
            return {
                "result": await self._soon(self._session.stop)
                or "A stop is on its way, and is not confirmed."
            }
        mission.abort()
        await asyncio.wait([mission.run], timeout=_AT_ONCE_S)
        report = mission.report()
        text = (
            "The mission has ended."
            if report["outcome"]
            else "The mission is ending. Standstill is not yet confirmed."
        )
        return {"result": text, **report}

    async def _soon(self, ask: Callable[[], Any]) -> Any:
        """None if the answer takes long. The work then goes on."""
        answer = asyncio.get_running_loop().run_in_executor(self._thread, ask)
        done, _ = await asyncio.wait([answer], timeout=_AT_ONCE_S)
        return answer.result() if done else None

    def _picture(self, mission: ClientMission) -> bytes | None:
        jpeg = self._session.picture(mission.picture) if mission.picture else None
        return for_a_model(jpeg) if jpeg else None


async def _follow(mission: ClientMission, progress: Progress) -> None:
    """Until the client's turn, or the mission's end. Raises why the mission could not run."""
    while not await mission.until_turn(_PROGRESS_S):
        await progress(mission.progress())
    if mission.run.done():
        mission.run.result()


def _result(
    values: dict[str, Any], jpeg: bytes | None = None, *, is_error: bool = False
) -> types.CallToolResult:
    content: list[types.ContentBlock] = [
        types.TextContent(type="text", text=json.dumps(values, ensure_ascii=False))
    ]
    if jpeg:
        content.append(
            types.ImageContent(type="image", data=base64.b64encode(jpeg).decode(), mime_type="image/jpeg")
        )
    return types.CallToolResult(content=content, structured_content=values, is_error=is_error)


@contextlib.contextmanager
def protocol_stdout() -> Iterator[TextIO]:
    """Takes stdout for the protocol. What a user's module or the middleware prints then goes to stderr."""
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    try:
        yield wire
    finally:
        with contextlib.suppress(OSError):  # The client may be gone.
            wire.close()


def serve(session: Session, series: Series, stdout: TextIO) -> None:
    """Returns when the client has gone, and the rover is stopped."""
    with ThreadPoolExecutor(max_workers=1) as thread:
        asyncio.run(_serve(Rover(session, series, thread), stdout))


async def _serve(rover: Rover, stdout: TextIO) -> None:
    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=rover.tools.listed())

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        count = itertools.count(1)
        return await rover.call(
            params.name,
            params.arguments or {},
            lambda text: context.session.report_progress(next(count), message=text),
        )

    async def leave() -> None:
        """The SDK's thread cannot be woken from its read of stdin, so a plain exit would hang."""
        await rover.close()
        os._exit(130)

    loop, leaving = asyncio.get_running_loop(), set()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, lambda: leaving.add(loop.create_task(leave())))
    server: Server[Any] = Server(
        "curiosity_bt",
        version=VERSION,
        instructions=rover.tools.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    try:
        async with stdio_server(stdout=anyio.wrap_file(stdout)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    except Exception as error:
        if not _is_a_lost_client(error):
            raise
    finally:
        await rover.close()


def _is_a_lost_client(error: BaseException) -> bool:
    """The SDK raises groups of errors."""
    if within := getattr(error, "exceptions", None):
        return all(map(_is_a_lost_client, within))
    return isinstance(error, BrokenPipeError | anyio.BrokenResourceError | anyio.ClosedResourceError)
