"""The report: its size, the time to write it, and the time to scrub it."""

import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import Figure
from curiosity_bt.review.report import write_report
from curiosity_bt.tracing.reader import read_run
from support.missions import Flight, do

HOUR_TICKS = 36_000
_LAP = [do("drive", distance_m=10), do("turn", direction="left", angle_deg=180)] * 2
_LAP_TICKS = 500  # Fewer than a lap takes.

_SCRUB = """async (ticks) => {
  const scrub = document.getElementById("scrub");
  const times = [];
  for (const tick of ticks) {
    const began = performance.now();
    scrub.value = tick;
    scrub.dispatchEvent(new Event("input"));
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    times.push(performance.now() - began);
  }
  return times;
}"""


def measure():
    with tempfile.TemporaryDirectory() as name:
        survey, hour, ten_hours = (Path(name) / each for each in ("survey", "hour", "ten_hours"))
        Flight(out=survey).fly()
        yield Figure("report: the survey's size", _megabytes(write_report(read_run(survey))), "MB", 2)

        drive(hour, HOUR_TICKS)
        drive(ten_hours, 10 * HOUR_TICKS)
        # The hour is timed ten times over, so that a quiet moment of the machine favours neither.
        times = [(_report_s(hour, repeats=10), _report_s(ten_hours, repeats=1)) for _ in range(3)]
        hour_s, ten_hours_s = map(min, zip(*times, strict=True))
        yield Figure("report: read and write an hour of driving (36,000 ticks)", hour_s, "s")
        yield Figure("report: the same against parsing its JSON lines", hour_s / _parse_s(hour), "x", 10)
        yield Figure("report: read and write ten hours (360,000 ticks)", ten_hours_s, "s")
        yield Figure("report: ten hours against one (about 10 is linear)", ten_hours_s / hour_s, "x", 12)
        yield Figure("report: an hour's size", _megabytes(hour / "report.html"), "MB")
        yield from _in_browser(hour / "report.html")


def drive(out, ticks):
    """Records a mission that drives laps until it is aborted at this tick."""
    choices = [do("close_mast"), *_LAP * (ticks // _LAP_TICKS + 1)]
    flight = Flight(*choices, out=out, sets=[f"agent.max_decisions={len(choices)}", "limits.radius_m=1000"])
    for _ in range(ticks):
        flight.step()
    flight.runner.abort()
    flight.fly()
    assert flight.outcome == "aborted" and not any(flight.errors[:-1])


def _report_s(folder, *, repeats):
    """The mean processor time, so that waiting for other work on the machine does not count."""
    began = time.process_time()
    for _ in range(repeats):
        write_report(read_run(folder))
    return (time.process_time() - began) / repeats


def _parse_s(folder, *, repeats=10):
    lines = (folder / "trace.jsonl").read_bytes().splitlines()
    began = time.process_time()
    for line in lines * repeats:
        json.loads(line)
    return (time.process_time() - began) / repeats


def _megabytes(path):
    return path.stat().st_size / 1e6


def _in_browser(report):
    if (chromium := shutil.which("chromium")) is None:
        print("report: no chromium on PATH, so opening and scrubbing are not measured")
        return
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 1440, "height": 900}
        )
        began = time.perf_counter()
        page.goto(report.as_uri())
        open_s = time.perf_counter() - began
        yield Figure("report: open an hour's report in Chromium", open_s, "s")
        times_ms = page.evaluate(_SCRUB, [step * 7919 % HOUR_TICKS for step in range(200)])
        scrub_ms = statistics.median(times_ms)
        yield Figure("report: from a scrub to its frame, median", scrub_ms, "ms")
        yield Figure("report: the same against opening the page", scrub_ms / 1000 / open_s, "x", 0.2)
