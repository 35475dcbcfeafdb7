"""Rehearses the operator's plan on its own, with no mission to follow."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.files import written_whole
from curiosity_bt.missions.embedded import EmbeddedMission, first_briefing
from curiosity_bt.missions.prediction import Rehearsal
from curiosity_bt.missions.rehearsal import Twin
from curiosity_bt.missions.runner import MissionRunner
from curiosity_bt.missions.spec import MissionSpec
from curiosity_bt.missions.twin import config_at
from curiosity_bt.review.report import write_report
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.reader import read_run

_LAST_LINE = b"<!-- A rehearsal by curiosity-bt. Another one may overwrite it. -->\n"


def rehearse_plan(
    spec: MissionSpec,
    *,
    state: Mapping[str, Any] | None = None,
    folder: RunFolder | None = None,
    is_cancelled: Callable[[], bool] = lambda: False,
) -> Rehearsal:
    """`spec` is made with a `plan`. The twin starts at `state`, as the Trace holds it, or as the config says.

    Its run with every picture passing is recorded in `folder`. Any thread may call this.
    """
    config = config_at(spec.config, state, state.get("signals", {})) if state else spec.config
    sim = config.sim.model_copy(update={"faults": ()})
    spec = replace(spec, config=config.model_copy(update={"sim": sim}))
    unbegun = EmbeddedMission(spec, ticks=False)
    try:
        unbegun.mission.context.watch()
        twin = Twin(MissionRunner, spec, unbegun.mission.context, spec.planner.decide(first_briefing(spec)))
    finally:
        unbegun.runner.discard()
    return twin.rehearse(is_cancelled, folder)


def rehearse_to_page(spec: MissionSpec, page: Path) -> Rehearsal:
    """The page is the report of the twin's run. Raises `InputError`."""
    try:
        if page.exists() and not (page.is_file() and page.read_bytes().endswith(_LAST_LINE)):
            raise InputError(
                f"{page} is not the page of a rehearsal, and is not overwritten. Name a new file."
            )
    except OSError as error:
        raise InputError(f"Cannot write {page}: {error.strerror}.") from error
    with tempfile.TemporaryDirectory() as scratch:
        rehearsal = rehearse_plan(spec, folder=RunFolder(Path(scratch)))
        html = write_report(read_run(Path(scratch))).read_bytes()
    with written_whole(page) as draft:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(html + _LAST_LINE)
    return rehearsal
