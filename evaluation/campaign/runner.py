"""Many missions: scenarios × seeds × catalogues × planners or models."""

import fnmatch
import functools
import hashlib
import itertools
import json
import re
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from curiosity_bt.agent.registry import planner_name
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.errors import InputError
from curiosity_bt.config.loader import ConfigSource, shipped_scenarios
from curiosity_bt.config.loader.released import (
    FIRST_VERSION,
    first_release_assignments,
    first_release_json,
    later_settings,
)
from curiosity_bt.config.version import VERSION
from curiosity_bt.evaluation.campaign.figures import results_of
from curiosity_bt.evaluation.campaign.ledger import LEDGER_FILE, append_row, read_rows
from curiosity_bt.evaluation.campaign.trial import Keep, Variant, run_trial
from curiosity_bt.evaluation.workers import Interrupted, spread
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.review.campaign import write_campaign_page
from curiosity_bt.tracing.folder import new_folder

RESULTS_FILE = "results.json"
PAGE_FILE = "index.html"
_BATCH = 10


@dataclass(frozen=True, kw_only=True)
class CampaignSpec:
    source: ConfigSource = field(default_factory=ConfigSource)
    endpoint: Endpoint = field(default_factory=Endpoint)
    scenarios: Sequence[str] = ()
    """Names, patterns such as `fault_*`, or files. None is every shipped survey without faults."""
    catalogues: Sequence[str] = ()
    planners: Sequence[str] = ()
    models: Sequence[str] = ()
    seeds: range = range(10)
    goal: str | None = None
    kind: str | None = None
    require: Sequence[str] = ()
    keep: Keep = "failed"


class Campaign:
    """Making it checks all input, and then makes or reopens the folder."""

    def __init__(self, wanted: CampaignSpec, out: Path | None) -> None:
        self._wanted = wanted
        self._limits = wanted.source.load().campaign
        catalogues: list[str | None] = [*wanted.catalogues] or [None]
        mixes = itertools.product(_scenarios(wanted), catalogues, _planners(wanted))
        resumed = out if out and (out / LEDGER_FILE).is_file() else None
        rows = read_rows(resumed) if resumed else {}
        begun = {key for key, _ in rows}
        variants = (
            _variant(wanted, scenario, catalogue, *planner, begun) for scenario, catalogue, planner in mixes
        )
        self._variants = list({variant.key: variant for variant in variants}.values())
        self.is_first_release = any(
            variant.source.load().safety.is_first_release for variant in self._variants if begun
        )
        """Whether it goes on with missions of the first release, under that release's behaviour."""
        self.folder = resumed or new_folder(out)
        (self.folder / LEDGER_FILE).touch()
        done = {key for key, row in rows.items() if not row.unanswered}
        self._left = [
            (variant, seed)
            for seed in wanted.seeds
            for variant in self._variants
            if (variant.key, seed) not in done
        ]
        self.total = len(self._variants) * len(wanted.seeds)
        self.resumed = self.total - len(self._left)
        self.model_missions = sum(variant.planner == "llm" for variant, _ in self._left)

    def run(
        self,
        *,
        jobs: int,
        progress: Callable[[int], None] = lambda _: None,
        interrupted: Interrupted = lambda: False,
    ) -> dict[str, Any]:
        """Runs what is left, writes results.json and the page, and returns the results."""
        quick = [trial for trial in self._left if trial[0].planner != "llm"]
        batches = [[trial] for trial in self._left if trial[0].planner == "llm"]
        batches += [quick[index : index + _BATCH] for index in range(0, len(quick), _BATCH)]
        work = functools.partial(_run_batch, self.folder, self._wanted.keep, self._wanted.endpoint)
        for count in spread(work, batches, jobs=jobs, interrupted=interrupted):
            progress(count)
        done = read_rows(self.folder)
        rows = {
            variant: [done[variant.key, s] for s in self._wanted.seeds if (variant.key, s) in done]
            for variant in self._variants
        }
        results = results_of(rows, self._limits, finished=sum(map(len, rows.values())) == self.total)
        (self.folder / RESULTS_FILE).write_text(json.dumps(results, indent=1, ensure_ascii=False), "utf-8")
        write_campaign_page(results, self.folder / PAGE_FILE)
        return results


def _scenarios(wanted: CampaignSpec) -> list[str]:
    shipped = list(shipped_scenarios())
    if not wanted.scenarios:
        configs = {name: ConfigSource(scenario=name).load() for name in shipped}
        return [name for name, config in configs.items() if not (config.sim.faults or config.scenario.goal)]
    return [name for given in wanted.scenarios for name in fnmatch.filter(shipped, given) or [given]]


def _planners(wanted: CampaignSpec) -> list[tuple[str, str | None]]:
    names = [
        planner_name(name, wanted.endpoint) for name in wanted.planners or ("auto", "baseline", "random")
    ]
    names = ["llm", *names] if wanted.models else names
    models: Sequence[str | None] = wanted.models or [wanted.endpoint.model]
    return [(name, model) for name in names for model in (models if name == "llm" else [None])]


def _variant(
    wanted: CampaignSpec,
    scenario: str,
    catalogue: str | None,
    planner: str,
    model: str | None,
    begun: Container[str],
) -> Variant:
    """A variant that the first release has begun goes on as it began, so that its missions stay alike."""
    chosen = (f"agent.catalogue={json.dumps(catalogue)}",) if catalogue else ()
    source = replace(wanted.source, scenario=scenario, assignments=(*wanted.source.assignments, *chosen))
    endpoint = replace(wanted.endpoint, model=model)
    require = tuple(wanted.require) or None
    spec = make_spec(
        wanted.goal, source.load(), kind=wanted.kind, require=require, planner=planner, endpoint=endpoint
    )
    config, kind = spec.config, spec.goal.kind
    require = tuple(map(str, spec.goal.checks)) if require else None
    model = config.llm.model if planner == "llm" else None
    name = config.scenario.name or Path(scenario).stem

    def key_of(version: str, settings: str) -> str:
        digest = hashlib.sha256(f"{version} {planner} {spec.goal.text} {settings}".encode()).hexdigest()[:8]
        return re.sub(r"[^\w-]", "_", f"{name:.40}-{config.agent.catalogue}-{model or planner:.40}-{digest}")

    unused = {"campaign"} if model else {"campaign", "llm"}
    # A price changes no mission.
    key = key_of(
        f"{VERSION} {kind} {require}",
        config.model_dump_json(exclude={"llm": {"prices"}, **dict.fromkeys(unused, True)}),
    )
    first_key = key_of(FIRST_VERSION, first_release_json(config, exclude=unused))
    if first_key in begun and not require and later_settings(config) == later_settings(ConfigSource().load()):
        key, kind = first_key, "survey"  # It took every goal for a survey.
        source = replace(source, assignments=(*source.assignments, *first_release_assignments()))
    return Variant(
        key=key,
        scenario=name,
        catalogue=config.agent.catalogue,
        planner=planner,
        model=model,
        source=source,
        goal=spec.goal.text,
        kind=kind,
        require=require,
    )


def _run_batch(
    out: Path, keep: Keep, endpoint: Endpoint, trials: Sequence[tuple[Variant, int]], interrupted: Interrupted
) -> int:
    for count, (variant, seed) in enumerate(trials):
        try:
            row = run_trial(variant, seed, out=out, keep=keep, endpoint=endpoint, interrupted=interrupted)
            if row is None:
                return count
            append_row(out, row)
        except OSError as error:
            raise InputError(f"Cannot write in {out}: {error.strerror}.") from error
    return len(trials)
