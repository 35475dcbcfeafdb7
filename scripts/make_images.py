"""Makes the animation of a run and the picture of a campaign in docs/images.

It needs the dev extra and Chromium.
"""

import io
import shutil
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


if __name__ == "__main__":
    main()
