"""Makes the animation of a run, and the pictures of a campaign and of the live page, in docs/images.

It needs the dev extra and Chromium.
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from curiosity_bt.api import Run, run_campaign, run_mission

IMAGES = Path(__file__).parents[1] / "docs/images"
TICKS_A_FRAME = 6
FRAME_MS, READING_MS = 160, 1600


def picture_of(page: Page) -> Image.Image:
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def animate(page: Page, run: Run, path: Path) -> None:
    """It rests on each decision and each result, so that they can be read."""
    rests = {
        event.tick + (event.kind == "DECIDE") for event in run.events if event.kind in ("DECIDE", "RESULT")
    }
    ticks = sorted({*range(min(rests), max(rests), TICKS_A_FRAME), *rests})
    page.goto((run.folder / "report.html").as_uri())
    frames = []
    for tick in ticks:
        page.locator("#scrub").fill(str(tick))
        page.locator("#scrub").blur()
        frames.append(picture_of(page))
    both = Image.new("RGB", (frames[0].width, 2 * frames[0].height))
    both.paste(frames[len(frames) // 2])
    both.paste(frames[-1], (0, frames[0].height))
    palette = both.quantize(
        255, Image.Quantize.FASTOCTREE
    )  # With one palette, a frame holds only what changed.
    first, *others = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [READING_MS if tick in rests else FRAME_MS for tick in ticks]
    first.save(path, save_all=True, append_images=others, duration=durations, loop=0)


def show_a_proposal(page: Page, runs: Path, path: Path) -> None:
    """The live page, as it asks about a route round the crater."""
    site = IMAGES.parents[1] / "examples/site"
    options = [
        "--port=0",
        "--approve",
        "--speed=4",
        "--planner=baseline",
        f"--config={site}",
        f"--out={runs}",
    ]
    start = ["--set=sim.start_x_m=4.5", "--set=sim.start_y_m=-4"]
    command = [sys.executable, "-m", "curiosity_bt.cli", "serve", *options, *start]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            page.goto(server.stdout.readline().strip())
            page.wait_for_selector("#connection.good")
            page.fill("#goal-text", "Photograph the outcrop, then park on the ridge")
            page.fill("#checks-text", "pictures of=outcrop\nat place=ridge")
            page.click("#start")
            page.wait_for_selector("#accept:enabled")
            picture_of(page).quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(path, optimize=True)
        finally:
            server.terminate()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
        for name, goal in (
            ("run.gif", "Survey the ground texture"),
            ("run.ja.gif", "地面のテクスチャを調査して"),
        ):
            animate(page, run_mission(goal, planner="baseline", out=Path(scratch, name)), IMAGES / name)
        results = run_campaign(planners=["baseline", "random"], keep="none", out=Path(scratch, "campaign"))
        page.goto((results["folder"] / "index.html").as_uri())
        picture_of(page).quantize(128).save(IMAGES / "campaign.png", optimize=True)
        page = browser.new_page(viewport={"width": 1366, "height": 830})
        show_a_proposal(page, Path(scratch, "served"), IMAGES / "serve.png")


if __name__ == "__main__":
    main()
