"""Many missions from Python."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, Literal

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.planner import Planner
from curiosity_bt.api.arguments import (
    assignments_of,
    goal_of,
    path_of,
    planner_of,
    several,
    texts_of,
    whole_number,
)
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource


def run_campaign(
    *,
    scenarios: Sequence[str | Path] | str | Path = (),
    planners: Sequence[str | Planner | type[Planner]] | str = (),
    models: Sequence[str] | str = (),
    catalogues: Sequence[str] | str = (),
    variants: Mapping[str, str | Path | Mapping[str, object]] | None = None,
    runs: int = 10,
    seed: int = 0,
    goal: str | None = None,
    require: Sequence[str] | str = (),
    config: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    keep: Literal["failed", "all", "none"] = "failed",
    concurrency: int | None = None,
    executor: Executor | None = None,
) -> dict[str, Any]:
    """Runs or resumes a campaign. Returns what its results.json holds, and its `folder`.

    The arguments are those of `curiosity-bt campaign`. A variant is a config folder, or settings. The
    missions run on `executor`, or else in this process. Bad input raises `InputError` before anything runs.
    """
    from curiosity_bt.evaluation.campaign.runner import Campaign
    from curiosity_bt.evaluation.campaign.spec import CampaignSpec, Variant

    if keep not in ("failed", "all", "none"):
        raise InputError(f"keep must be failed, all or none (found {keep!r:.60}).")
    if executor is not None and (concurrency or not callable(getattr(executor, "submit", None))):
        raise InputError(
            "executor must be a concurrent.futures.Executor, and takes the place of concurrency."
        )
    if not isinstance(variants, Mapping | None):
        raise InputError("variants must map names to config folders, or to settings.")
    first = whole_number("seed", seed, least=0)
    spec = CampaignSpec(
        source=ConfigSource(folder=path_of("config", config), assignments=assignments_of(settings)),
        endpoint=Endpoint.from_environment(),
        scenarios=texts_of("scenarios", scenarios),
        catalogues=texts_of("catalogues", catalogues),
        planners=list(map(planner_of, several(planners))),
        models=texts_of("models", models),
        variants=[
            Variant(str(name), (Path(each),))
            if isinstance(each, str | Path)
            else Variant(str(name), (), assignments_of(each))
            for name, each in (variants or {}).items()
        ],
        seeds=range(first, first + whole_number("runs", runs, least=1)),
        goal=goal_of(goal),
        require=texts_of("require", require),
        keep=keep,
    )
    at_once = None if concurrency is None else whole_number("concurrency", concurrency, least=1)
    campaign = Campaign(spec, path_of("out", out))
    return {**campaign.run(jobs=1, concurrency=at_once, executor=executor), "folder": campaign.folder}
