"""Many missions: scenarios × seeds × variants × catalogues × planners or models."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.version import VERSION
from curiosity_bt.evaluation.campaign.dispatch import Dispatch
from curiosity_bt.evaluation.campaign.groups import groups_of
from curiosity_bt.evaluation.campaign.ledger import LEDGER_FILE, Command, Ledger, begin, lock
from curiosity_bt.evaluation.campaign.mission import CampaignMission
from curiosity_bt.evaluation.campaign.results import write_results
from curiosity_bt.evaluation.campaign.row import Row
from curiosity_bt.evaluation.campaign.spec import CampaignSpec
from curiosity_bt.evaluation.workers import Interrupted
from curiosity_bt.tracing.folder import new_folder
from curiosity_bt.tracing.text import counted


class Campaign:
    """Making it checks all input, and then makes or reopens the folder.

    No other may use that until it has run.
    """

    def __init__(self, wanted: CampaignSpec, out: Path | None) -> None:
        self._wanted, self._limits = wanted, wanted.source.load().campaign
        with contextlib.ExitStack() as held:
            if out and (out / LEDGER_FILE).is_file():
                held.enter_context(lock(out))
                self._ledger = Ledger(out)
                self._groups = groups_of(wanted, list(self._ledger.groups.values()))
            else:
                self._groups = groups_of(wanted, [])
                held.enter_context(lock(out := new_folder(out)))
                self._ledger = Ledger(out)
            self.folder, self._held = out, held.pop_all()
        missions = [CampaignMission(group, seed) for seed in wanted.seeds for group in self._groups]
        self._states = [(mission, self._state_of(mission)) for mission in missions]
        self._left = [mission for mission, state in self._states if state in ("new", "retry", "report")]
        self.total, self.resumed = len(missions), len(missions) - len(self._left)
        self.model_missions = sum(mission.group.planner == "llm" for mission in self._left)

    def notes(self) -> Iterator[str]:
        """What it is about to add to a folder that holds missions already, and why."""
        if not self._ledger.rows:
            return
        counts = Counter(state for _, state in self._states)
        yield (
            f"This adds {counted(counts['new'], 'mission')} to the "
            f"{len(self._ledger.rows):,} in the folder. The results cover them all."
        )
        is_open = not self._wanted.scenarios or any(set(each) & set("*?[") for each in self._wanted.scenarios)
        if is_open and any(each.version != VERSION for each in self._ledger.groups.values()):
            yield "Another version began this folder, so it keeps its scenarios. To add one, give its name."
        others = Counter(
            self._ledger.groups[row.group].version
            for mission, _ in self._states
            if (row := self._row_of(mission)) and row.is_done and row.group != mission.group.record.key
        )
        for version, count in others.items():
            under = "other defaults" if version == VERSION else f"version {version}"
            yield (
                f"Not run again: {counted(count, 'mission')} that ran under {under}. What runs now stands "
                f"apart from them. For one experiment under today's {VERSION}, name a new folder."
            )
        reasons = Counter(", ".join(each.group.unlike) for each, state in self._states if state == "new")
        for reason, count in reasons.items():
            if reason:
                yield (
                    f"{count:,} of them run again, and stand apart from the earlier ones. "
                    f"What differs: {reason}."
                )
        if counts["retry"]:
            yield f"Trying again: {counted(counts['retry'], 'mission')} that got no answer or were cut off."
        if counts["report"]:
            yield (
                "Running again from their seeds, to keep their reports: "
                f"{counted(counts['report'], 'mission')}."
            )
        if counts["no report"]:
            yield (
                f"No report is made for {counted(counts['no report'], 'mission')} whose runs are not there: "
                "with a model, own code or another version, they might not repeat exactly. "
                "Name a new folder for that."
            )

    def run(
        self,
        *,
        jobs: int,
        concurrency: int | None = None,
        executor: Executor | None = None,
        progress: Callable[[int], None] = lambda _: None,
        interrupted: Interrupted = lambda: False,
    ) -> dict[str, Any]:
        """Runs what is left. Writes the results of all that the folder holds, and returns them."""
        dispatch, seeds = Dispatch(self.folder, self._wanted.keep, self._wanted.endpoint), self._wanted.seeds
        command = Command(
            groups=[group.keys for group in self._groups],
            seeds=(seeds.start, seeds.stop),
            after_line=max((row.line for row in self._ledger.rows.values()), default=0),
            limits=self._limits.model_dump(),
        )
        recorded = self._ledger.groups
        records = {each.group.record.key: each.group.record for each in self._left}
        with self._held:
            try:
                begin(
                    self.folder, command, [each for key, each in records.items() if each != recorded.get(key)]
                )
                here = dispatch.here(self._left, jobs=jobs, concurrency=concurrency, interrupted=interrupted)
                for count in dispatch.on(executor, self._left) if executor else here:
                    progress(count)
                return write_results(self.folder)
            except OSError as error:
                raise InputError(
                    f"Cannot write in {self.folder}: {error.strerror}. The missions that ended are kept, "
                    "and the same command resumes in that folder."
                ) from error

    def _row_of(self, mission: CampaignMission) -> Row | None:
        return self._ledger.row_of(mission.group.keys, mission.seed)

    def _state_of(self, mission: CampaignMission) -> str:
        row, group = self._row_of(mission), mission.group
        if row is None or not row.is_done:
            return "retry" if row else "new"
        has_report = row.report and (self.folder / row.report).is_file()
        if has_report or not mission.is_kept(row, self._wanted.keep):
            return "done"
        return "report" if group.repeats_exactly and row.group == group.record.key else "no report"
