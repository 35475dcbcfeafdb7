"""Runs one mission of a campaign, and keeps its run folder if that is wanted."""

import contextlib
import copy
import itertools
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.common.errors import InputError
from curiosity_bt.evaluation.campaign.groups import Group
from curiosity_bt.evaluation.campaign.judge import row_of
from curiosity_bt.evaluation.campaign.row import Row
from curiosity_bt.evaluation.campaign.spec import Keep
from curiosity_bt.evaluation.campaign.tables import decisions_of
from curiosity_bt.evaluation.workers import Interrupted
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.review.report import write_report
from curiosity_bt.sim.track import TrackedRover
from curiosity_bt.tracing.events import REPORT_FILE, Event
from curiosity_bt.tracing.folder import RunFolder, new_folder
from curiosity_bt.tracing.payloads import Result, Summary
from curiosity_bt.tracing.reader import read_run


def draw(folder: RunFolder) -> None:
    """Completes the folder of a mission that is over."""
    folder.write_pictures()
    write_report(read_run(folder.path))


@contextlib.contextmanager
def room_for(path: Path) -> Iterator[bool]:
    """Sets aside the run of an earlier try, and says if there was one. It comes back if no new one stays."""
    names = (path.with_name(f"{path.name}-cut-off-{number}") for number in itertools.count(1))
    aside = path.rename(next(each for each in names if not each.exists())) if path.exists() else None
    try:
        yield aside is not None
    except BaseException:
        shutil.rmtree(path, ignore_errors=True)
        raise
    finally:
        if aside and not path.exists():
            aside.rename(path)


class Sharing(NamedTuple):
    """How the missions on the threads of one process share it."""

    turn: contextlib.AbstractContextManager[object] = contextlib.nullcontext()
    """Held while a mission runs, and not while it is drawn."""
    draw: Callable[[RunFolder], object] = draw


ALONE = Sharing()


class Done(NamedTuple):
    row: Row
    decisions: list[list[Any]]


@dataclass(frozen=True)
class CampaignMission:
    group: Group
    seed: int

    @property
    def name(self) -> str:
        """That of its run folder, within the campaign's."""
        return f"runs/{self.group.record.key}-seed{self.seed}"

    def run(
        self, out: Path, keep: Keep, endpoint: Endpoint, interrupted: Interrupted, sharing: Sharing = ALONE
    ) -> Done | None:
        """None if it was interrupted.

        One that repeats exactly is recorded only once that proves to be wanted.
        """
        if self.group.repeats_exactly and keep != "all":
            done, _ = self._run(None, endpoint, interrupted)
            if done is None or not self.is_kept(done.row, keep):
                return done
        path = out / self.name
        folder = RunFolder(new_folder(path), pictures=False)
        with sharing.turn:
            done, embedded = self._run(folder, endpoint, interrupted)
        if failure := embedded.mission.trace.failure:
            raise InputError(f"{path}: {failure}. Make room, and run the same command to resume.")
        if done is None or not self.is_kept(done.row, keep):
            shutil.rmtree(path)
            return done
        sharing.draw(folder)
        return done._replace(row=replace(done.row, report=f"{self.name}/{REPORT_FILE}"))

    def is_kept(self, row: Row, keep: Keep) -> bool:
        """A model's runs, unsafe ones and those that were cut off always are."""
        is_notable = bool(row.breaches or row.counted_apart) or not row.is_whole
        return (
            is_notable or self.group.planner == "llm" or keep == "all" or (keep == "failed" and not row.right)
        )

    def _run(
        self, folder: RunFolder | None, endpoint: Endpoint, interrupted: Interrupted
    ) -> tuple[Done | None, EmbeddedMission]:
        group, seed = self.group, self.seed
        spec = make_spec(
            group.record.goal,
            group.draft.config(seed),
            kind=None if group.kind == "free" and group.require is None else group.kind,
            require=group.require,
            planner=copy.deepcopy(group.planner),  # So that no mission inherits from another.
            endpoint=replace(endpoint, model=group.record.model),
            seed=seed,
        )
        group.check_code()
        events: list[Event] = []
        rover = TrackedRover(spec.config, seed=seed) if spec.goal.takes_checks else None
        embedded = EmbeddedMission(spec, folder, [events.append], rover=rover, ticks=folder is not None)
        if Summary.of(embedded.run(interrupted=interrupted)).outcome == "aborted":
            return None, embedded
        refused = sum(
            each.kind == "RESULT" and Result.of(each).error_code == "rehearsal_failed" for each in events
        )
        row = replace(row_of(group.record.key, seed, embedded, events), refused_in_rehearsal=refused)
        return Done(row, decisions_of(events)), embedded
