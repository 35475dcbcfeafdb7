"""The SDK's own client, with the server in another process."""

import asyncio
import json
import os

from mcp import Client, StdioServerParameters

from support.command import COMMAND


def client_of(*args, command=COMMAND, env=None):
    arguments = [*command[1:], "mcp", *map(str, args)]
    return Client(StdioServerParameters(command=str(command[0]), args=arguments, env=dict(env or os.environ)))


async def call(client, tool, progress=None, **arguments):
    """The result's values, with `is_error` and `pictures`. It waits for a step that is still running."""
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    while json.loads(result.content[0].text).get("ok", True) is None:
        result = await client.call_tool("wait_for_step", {}, progress_callback=progress)
    text, *pictures = result.content
    assert result.structured_content == (None if pictures else json.loads(text.text))
    return {
        **json.loads(text.text),
        "is_error": result.is_error,
        "pictures": [each.data for each in pictures],
    }


async def while_driving(client):
    """Starts a long drive, and returns its task once the progress shows it."""
    drives = asyncio.Event()

    async def progress(_count, _total, message):
        if "of 10 m" in message:
            drives.set()

    task = asyncio.create_task(call(client, "drive", progress, distance_m=10))
    await asyncio.wait_for(drives.wait(), 150)
    return task


async def until_over(client):
    for _ in range(3000):
        if "folder" in (status := await call(client, "status")):
            return status
        await asyncio.sleep(0.05)
    raise AssertionError(f"The mission does not end: {status}")
