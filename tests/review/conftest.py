import contextlib
import json
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from curiosity_bt.review.report import write_report
from curiosity_bt.tracing.reader import read_run
from support.missions import Flight
from support.model_server import REFUSED_THEN_SOLVED, ModelServer


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: Playwright's event loop must be gone before other tests start theirs."""
    if firefox := os.environ.get("FIREFOX"):  # The path of an ordinary Firefox, to use in place of Chromium.
        with sync_playwright() as playwright:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        return
    chromium = shutil.which("chromium")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        running = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        yield running
        running.close()


@pytest.fixture(scope="module")
def tab(browser):
    """Tests share it, since a new one takes longer than most of them."""
    return browser.new_page(offline=True)


@pytest.fixture
def visit(browser, tab):
    """Opens a file, offline. The test fails if the page raises, breaks its policy or asks for anything.

    With `alone`, or any of Playwright's `options`, it opens in a tab of its own.
    """
    complaints, watched = [], []
    listeners = {
        "pageerror": lambda error: complaints.append(error),
        "console": lambda message: complaints.append(message.text),
        "request": lambda request: request.is_navigation_request() or complaints.append(request.url),
    }

    def open_page(path, fragment="", *, size=(1440, 900), alone=False, **options):
        page = cleanup.enter_context(browser.new_page(offline=True, **options)) if alone or options else tab
        page.goto("about:blank")
        page.set_viewport_size({"width": size[0], "height": size[1]})
        if page not in watched:
            watched.append(page)
            for event, listener in listeners.items():
                page.on(event, listener)
                cleanup.callback(page.remove_listener, event, listener)
        page.goto(path.as_uri() + fragment)
        return page

    with contextlib.ExitStack() as cleanup:
        yield open_page
    assert not complaints


@pytest.fixture
def review(visit):
    """Writes a run folder's report and opens it."""
    return lambda folder, *more, **options: visit(write_report(read_run(folder)), *more, **options)


@pytest.fixture(scope="session")
def refused(tmp_path_factory):
    """A survey on the scripted server: a rejected reply, a refused drive, and then success."""
    folder = tmp_path_factory.mktemp("refused")
    with ModelServer("not JSON", *REFUSED_THEN_SOLVED) as server:
        sets = ["llm.model=scripted-replies"]
        Flight(goal="Survey the ground texture", server=server, sets=sets, out=folder).fly()
    return read_run(folder)


@pytest.fixture
def doctored(refused, tmp_path):
    """A copy of that run's folder, after a function has changed the list of its records in place."""

    def make(change=lambda records: None):
        folder = shutil.copytree(refused.folder, tmp_path / "run", ignore=shutil.ignore_patterns("*.html"))
        records = json.loads(json.dumps([event.record() for event in refused.events]))
        change(records)
        (folder / "trace.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return folder

    return make
