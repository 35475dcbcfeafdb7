"""What an MCP call adds to its step, and a picture to a request."""

import asyncio
import statistics
import tempfile
import time

from benchmarks import Figure
from support.mcp_client import call, client_of
from support.missions import Flight, do
from support.model_server import GIVE_UP, ModelServer, choose

CALLS = 21


def measure():
    with tempfile.TemporaryDirectory() as folder:
        for subtree in ("stop", "capture"):
            added_s = asyncio.run(call_s(subtree, folder)) - step_s(subtree, f"{folder}/{subtree}")
            yield Figure(
                f"an MCP call of {subtree} adds to its step, median of {CALLS}", added_s * 1e3, "ms", 50
            )
    sizes = []
    for images in (0, 1):
        with ModelServer(choose("capture"), GIVE_UP) as server:
            Flight(server=server, goal="Look", scenario="already_bright", sets=[f"llm.images={images}"]).fly()
            sizes.append(len(server.bodies[1]))
    yield Figure("a bright picture adds to a request", (sizes[1] - sizes[0]) / 1e3, "kB", 40)


async def call_s(subtree, folder):
    times_s = []
    async with client_of("--out", folder, "--set", "agent.max_decisions=99") as client:
        await call(client, subtree)
        for _ in range(CALLS):
            began_s = time.perf_counter()
            assert (await call(client, subtree))["ok"]
            times_s.append(time.perf_counter() - began_s)
    return statistics.median(times_s)


def step_s(subtree, folder):
    """The same step, chosen by a script within the process."""
    flight = Flight(*[do(subtree)] * (CALLS + 1), sets=["agent.max_decisions=99"], out=folder)
    times_s = []
    for count in range(1, CALLS + 2):
        began_s = time.perf_counter()
        flight.step_until(lambda count=count: len(flight.of("RESULT")) == count)
        times_s.append(time.perf_counter() - began_s)
    return statistics.median(times_s[1:])
