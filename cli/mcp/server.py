"""Serves the tools on stdio, and stops the rover when the client goes away."""

import asyncio
import base64
import contextlib
import itertools
import json
import os
import signal
from collections.abc import Iterator
from typing import Any, TextIO

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from curiosity_bt.cli.mcp.rover import Answer, Rover
from curiosity_bt.common.errors import suggestion
from curiosity_bt.common.version import VERSION
from curiosity_bt.missions.live import LiveSession
from curiosity_bt.missions.session import Series


def _result(answer: Answer) -> types.CallToolResult:
    """Several clients drop the content, and so the picture, if there is structured content too."""
    text = types.TextContent(type="text", text=json.dumps(answer.values, ensure_ascii=False))
    if answer.jpeg is None:
        return types.CallToolResult(
            content=[text], structured_content=answer.values, is_error=answer.is_error
        )
    data = base64.b64encode(answer.jpeg).decode()
    return types.CallToolResult(
        content=[text, types.ImageContent(type="image", data=data, mime_type="image/jpeg")]
    )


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


def serve(session: LiveSession, series: Series, stdout: TextIO) -> None:
    """Returns when the client has gone, and the rover is stopped."""
    asyncio.run(_serve(Rover(session, series), stdout))


async def _serve(rover: Rover, stdout: TextIO) -> None:
    listed = rover.tools.listed()
    names = [tool.name for tool in listed]

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in names:
            message = f"There is no tool '{params.name:.80}'. {suggestion(params.name, names)}"
            raise MCPError(types.INVALID_PARAMS, message)
        count = itertools.count(1)
        answer = await rover.call(
            params.name,
            params.arguments or {},
            lambda text: context.session.report_progress(next(count), message=text),
        )
        return _result(answer)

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
