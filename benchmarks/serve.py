"""The live page: from an event to the screen, and from the Stop key to the stop, early and an hour in."""

import random
import shutil
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

from playwright.sync_api import sync_playwright

from benchmarks import Figure
from curiosity_bt.missions.operator.known import KnownSoFar
from support.served import served, until

_LAPS = 'close_mast()\nfor _ in range(90):\n    drive(10)\n    turn("left", angle_deg=180)'
_SETS = ("sim.start_y_m=20", "limits.radius_m=1000", "agent.rehearse=false")
_WATCH_S, _STOPS = 4, 3

_WATCH = """() => {
  const tick = document.getElementById("tick");
  window.painted = [];
  new MutationObserver(() => {
    const shown = Number(tick.textContent.replaceAll(",", ""));
    setTimeout(() => painted.push([shown, Date.now() / 1000]));  // After the frame that draws it.
  }).observe(tick, { childList: true });
  addEventListener("keydown", (key) => (window.pressed = (performance.timeOrigin + key.timeStamp) / 1000));
}"""


class _Pace(float):
    """The real pace, but with no waiting until `hurry_s` of rover time have passed."""

    hurry_s = now_s = 0.0

    def __rtruediv__(self, period_s):
        return 0.0 if self.now_s < self.hurry_s else period_s


def measure():
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for when, hurry_s in (("at the start", 0), ("an hour in", 3600)):
            trials = [_trial(browser, Path(scratch), hurry_s) for _ in range(_STOPS)]
            delays = sorted(delay for each, _ in trials for delay in each)
            yield Figure(f"serve: event to screen {when}, median", 1000 * statistics.median(delays), "ms")
            yield Figure(
                "serve: the same, 95th percentile", 1000 * delays[int(0.95 * len(delays))], "ms", 100
            )
            slowest = max(stop for _, stop in trials)
            yield Figure(f"serve: Stop key to stop {when}, slowest of {_STOPS}", 1000 * slowest, "ms", 50)


def _trial(browser, out, hurry_s):
    """Each tick's delay to the screen, and the stop's delay."""
    pace, ticks, stops, note = _Pace(1), {}, [], KnownSoFar.note
    pace.hurry_s = hurry_s

    def timed(known, event):
        """It is called on the tick thread. An abort is recorded just after its stop is sent."""
        pace.now_s = event.ts
        ticks.setdefault(event.tick, time.time())
        stops.extend([time.time()] if event.data.get("abort") else [])
        note(known, event)

    with (
        mock.patch.object(KnownSoFar, "note", timed),
        served(*_SETS, speed=pace, out=out) as server,
        browser.new_page(viewport={"width": 1440, "height": 900}) as page,
    ):
        server.send("start", plan=_LAPS)
        until(lambda: pace.now_s > hurry_s + 1)
        page.goto(server.address)
        page.wait_for_selector("#connection.good")
        page.wait_for_timeout(1000)
        page.evaluate(_WATCH)
        page.wait_for_timeout(
            1000 * (_WATCH_S + random.random() / 10)
        )  # The key may come anywhere in a tick.
        page.keyboard.press("Escape")
        until(lambda: stops)
        painted, pressed_s = page.evaluate("[painted, pressed]")
    first, last = painted[0][0], painted[-1][0]
    shown_s = {
        tick: next(at for shown, at in painted if shown >= tick) for tick in ticks if first < tick <= last
    }
    return [at - ticks[tick] for tick, at in shown_s.items()], stops[0] - pressed_s
