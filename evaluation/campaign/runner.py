"""Many missions: scenarios × seeds × variants × catalogues × planners or models."""

import contextlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from curiosity_bt.common.errors import InputError
from curiosity_bt.evaluation.campaign import ledger
from curiosity_bt.evaluation.campaign.axes import Axes
from curiosity_bt.evaluation.campaign.dispatch import Dispatch
from curiosity_bt.evaluation.campaign.figures import results_of
from curiosity_bt.evaluation.campaign.ledger import MixRecord
from curiosity_bt.evaluation.campaign.mixes import Mixer
from curiosity_bt.evaluation.campaign.spec import CampaignSpec
from curiosity_bt.evaluation.campaign.tables import write_tables
from curiosity_bt.evaluation.campaign.trial import Trial
from curiosity_bt.evaluation.workers import Interrupted
from curiosity_bt.review.campaign import write_campaign_page
from curiosity_bt.review.page import save
from curiosity_bt.tracing.folder import new_folder
from curiosity_bt.tracing.text import counted

RESULTS_FILE = "results.json"
PAGE_FILE = "index.html"


class Campaign:
    """Making it checks all input, and then makes or reopens the folder.

    No other may use that until it has run.
    """

    def __init__(self, wanted: CampaignSpec, out: Path | None) -> None:
        self._wanted, self._limits = wanted, wanted.source.load().campaign
        resumed = out if out and (out / ledger.LEDGER_FILE).is_file() else None
        with contextlib.ExitStack() as held:
            if resumed:
                held.enter_context(ledger.lock(resumed))
            self._rows = ledger.read_rows(resumed) if resumed else {}
            recorded = ledger.read_mixes(resumed) if resumed else []
            mixer = Mixer(wanted, recorded, list(dict.fromkeys(key for key, _ in self._rows)))
            self._mixes = mixer.wanted()
            known = list(
                {each.key: each for each in (*recorded, *(mix.record for mix in self._mixes))}.values()
            )
            # Those of the first release have no date, and come first.
            self._records = sorted([*mixer.unrecorded(known), *known], key=lambda each: bool(each.started))
            self._new = [mix.record for mix in self._mixes if mix.record not in recorded]
            self.folder = resumed or new_folder(out)
            if not resumed:
                held.enter_context(ledger.lock(self.folder))
            self._held = held.pop_all()
        trials = [Trial(mix, seed) for seed in wanted.seeds for mix in self._mixes]
        self._states = [(trial, self._state_of(trial)) for trial in trials]
        self._left = [trial for trial, state in self._states if state in ("new", "retry", "report")]
        self.total, self.resumed = len(trials), len(trials) - len(self._left)
        self.model_missions = sum(trial.mix.planner == "llm" for trial in self._left)

    def notes(self) -> Iterator[str]:
        """What it is about to add to a folder that holds missions already, and why."""
        if not self._rows:
            return
        counts = Counter(state for _, state in self._states)
        if any(mix.is_first_release for mix in self._mixes):
            yield (
                "An earlier release began this campaign, so it goes on with "
                "that release's behaviour. For today's, name a new folder."
            )
        if any(mix.is_first_release and mix.has_modules for mix in self._mixes):
            yield (
                "That release did not record your modules, so an edit to them is not noticed in this folder."
            )
        yield (
            f"This adds {counted(counts['new'], 'mission')} to the "
            f"{len(self._rows):,} in the folder. The results cover them all."
        )
        why = {mix.record.key: self._why_again(mix.record) for mix in self._mixes}
        reasons = Counter(why[trial.mix.record.key] for trial, state in self._states if state == "new")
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
                f"No report is made for {counted(counts['no report'], 'mission')} "
                "whose runs are not there: with "
                "a model, own code or an earlier release, they might not repeat exactly. "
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
        dispatch = Dispatch(self.folder, self._wanted.keep, self._wanted.endpoint)
        with self._held:
            try:
                for record in self._new:
                    ledger.append_mix(self.folder, record)
                for trial in self._left:
                    if (row := self._rows.get((trial.mix.record.key, trial.seed))) and row.cut_off:
                        trial.set_aside(self.folder)
                here = dispatch.here(self._left, jobs=jobs, concurrency=concurrency, interrupted=interrupted)
                for count in dispatch.on(executor, self._left) if executor else here:
                    progress(count)
                return self._write_results()
            except OSError as error:
                raise InputError(f"Cannot write in {self.folder}: {error.strerror}.") from error

    def _state_of(self, trial: Trial) -> str:
        """A mission with a breach is never run again, since its row would be replaced."""
        row = self._rows.get((trial.mix.record.key, trial.seed))
        if row is None or not (row.is_whole or row.breaches):
            return "retry" if row else "new"
        if (row.report and (self.folder / row.report).is_file()) or not trial.is_kept(row, self._wanted.keep):
            return "done"
        return "report" if trial.mix.repeats_exactly and not trial.mix.is_first_release else "no report"

    def _why_again(self, mix: MixRecord) -> str:
        """How it differs from the latest earlier mix on the same axes, if there is one."""

        def axes(each: MixRecord) -> tuple[object, ...]:
            return each.scenario, each.variant, each.catalogue, each.planner, each.model

        def facts(each: MixRecord) -> dict[str, str]:
            return {**each.shared, **each.own, "the scenario's file": each.scenario_id, "the goal": each.goal}

        earlier = [each for each in self._records if axes(each) == axes(mix) and each not in self._new]
        if mix not in self._new or not earlier:
            return ""
        if not earlier[-1].identity:
            return "the settings, which the first release did not record"
        now, before = facts(mix), facts(earlier[-1])
        return (
            ", ".join(name for name in {**now, **before} if now.get(name) != before.get(name))
            or "the settings"
        )

    def _write_results(self) -> dict[str, Any]:
        done, current = ledger.read_rows(self.folder), {mix.record.key for mix in self._mixes}
        rows = sorted(done.values(), key=lambda row: row.seed)
        finished = all((trial.mix.record.key, trial.seed) in done for trial in self._left)
        results = results_of(self._records, rows, self._limits, current=current, finished=finished)
        save(json.dumps(results, indent=1, ensure_ascii=False), self.folder / RESULTS_FILE)
        write_tables(self.folder, rows, Axes(self._records))
        write_campaign_page(results, self.folder / PAGE_FILE)
        return results
