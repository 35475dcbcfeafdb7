"""What a survey costs: its requests, and its process."""

import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks import Figure
from support.missions import Flight
from support.model_server import SURVEY, ModelServer, choose

# The peak is read by a small parent, since a child's count starts from its parent's size.
_WATCH = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _seconds(command, folder):
    began_s = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began_s


def measure():
    with ModelServer(*SURVEY) as server:
        Flight(server=server, goal="地面のテクスチャを調査して").fly()
        yield Figure("survey: requests", len(server.bodies), "", 3)
        yield Figure("survey: request bodies in all", sum(map(len, server.bodies)) / 1000, "kB", 13)
        Flight(server=server.play(choose("capture")), sets=["agent.max_decisions=99"]).fly()
        sizes = [len(body) for body in server.bodies]
        yield Figure("request size with memory full", sizes[29] / 1000, "kB")
        yield Figure("its growth from decision 30 to 99", sizes[98] - sizes[29], "bytes", 0)
    command = [sys.executable, "-m", "curiosity_bt.cli", "run", "--planner", "baseline"]
    # What any program on these libraries pays: it is the yardstick for this machine.
    imports = [sys.executable, "-c", "import cv2, jinja2, numpy, py_trees, pydantic.main, rich, typer, yaml"]
    with tempfile.TemporaryDirectory() as folder:
        pairs = [(_seconds(command, folder), _seconds(imports, folder)) for _ in range(5)]
        peak_kb = int(subprocess.check_output([sys.executable, "-c", _WATCH, *command], cwd=folder))
    yield Figure("baseline survey: whole process, median of 5", statistics.median(a for a, _ in pairs), "s")
    yield Figure(
        "the same against importing its libraries", statistics.median(a / b for a, b in pairs), "x", 6
    )
    yield Figure("baseline survey: peak memory", peak_kb * 1024 / 1e6, "MB", 200)
