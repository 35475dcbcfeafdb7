"""A campaign on a slow server, and one of the baseline."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import Figure
from support.model_server import SURVEY, ModelServer

SERVER_S = 2
MISSIONS = 320
MAIN = "from curiosity_bt.cli.main import main; main()"


def measure():
    with tempfile.TemporaryDirectory() as name:
        baseline = ("--scenario", "default", "--scenario", "far_ahead", "--planner", "baseline")
        best_s = min(run(name, *baseline, "--runs", 500, "--jobs", 2)[0] for _ in range(3))
        yield Figure("1,000 baseline missions on 2 processes, best of 3", best_s, "s")
        with ModelServer(slow_survey) as server:
            model = ("--scenario", "default", "--planner", "llm", "--set", "light_model.x_good=5")
            many_s, peak_mb = run(name, *model, "--runs", MISSIONS, "--concurrency", 32, url=server.url)
            assert len(server.bodies) == len(SURVEY) * MISSIONS
        yield Figure(f"{MISSIONS} surveys, 32 at a time, on a server that takes {SERVER_S} s", many_s, "s")
        least_s = MISSIONS * len(SURVEY) * SERVER_S / 2
        yield Figure("the same against the server's time alone, 2 at a time", many_s / least_s, "x", 0.1)
        yield Figure("its peak memory, with its workers", peak_mb, "MB", 600)


def slow_survey(request):
    time.sleep(SERVER_S)
    situation = request["messages"][1]["content"]
    return next(reply for number, reply in enumerate(SURVEY, 1) if f"decision {number} of" in situation)


def run(folder, *arguments, url=""):
    """The wall time and the peak memory of one campaign."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}
    env.update(OPENAI_BASE_URL=url)
    command = [sys.executable, "-c", MAIN, "campaign", *map(str, arguments)]
    began_s = time.perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    peak_kb = 0
    while url and process.poll() is None:
        peak_kb = max(peak_kb, resident_kb(process.pid))
        time.sleep(0.2)
    assert process.wait() == 0
    return time.perf_counter() - began_s, peak_kb / 1000


def resident_kb(pid):
    """Of a process and its children."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1000 + sum(map(resident_kb, children))
