"""Many missions from Python."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import NonNegativeInt, PositiveInt, SkipValidation

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.planner import Planner
from curiosity_bt.api.arguments import SEVERAL, assignments_of, checked, listed
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource


@checked
def run_campaign(
    *,
    scenarios: Annotated[Sequence[str | Path] | str | Path, SEVERAL] = (),
    planners: Annotated[Sequence[str | Planner | type[Planner]] | str, SEVERAL] = (),
    models: Annotated[Sequence[str] | str, SEVERAL] = (),
    catalogues: Annotated[Sequence[str] | str, SEVERAL] = (),
    variants: Mapping[Any, str | Path | Mapping[str, object]] | None = None,
    runs: PositiveInt = 10,
    seed: NonNegativeInt = 0,
    goal: str | None = None,
    require: Annotated[Sequence[str] | str, SEVERAL] = (),
    config: str | Path | None = None,
    settings: Mapping[str, object] | None = None,
    out: str | Path | None = None,
    keep: Literal["failed", "all", "none"] = "failed",
    concurrency: PositiveInt | None = None,
    executor: SkipValidation[Executor | None] = None,
) -> dict[str, Any]:
    """Runs or resumes a campaign. Returns what its results.json holds, and its `folder`.

    The arguments are those of `curiosity-bt campaign`. A variant is a config folder, or settings. The
    missions run on `executor`, or else in this process. Bad input raises `InputError` before anything runs.
    """
    from curiosity_bt.evaluation.campaign.runner import Campaign
    from curiosity_bt.evaluation.campaign.spec import CampaignSpec, Variant

    if executor is not None and (concurrency or not callable(getattr(executor, "submit", None))):
        raise InputError(
            "executor must be a concurrent.futures.Executor, and takes the place of concurrency."
        )
    spec = CampaignSpec(
        source=ConfigSource(folder=Path(config) if config else None, assignments=assignments_of(settings)),
        endpoint=Endpoint.from_environment(),
        scenarios=[str(each) for each in listed(scenarios)],
        catalogues=listed(catalogues),
        planners=listed(planners),
        models=listed(models),
        variants=[
            Variant(str(name), (Path(each),))
            if isinstance(each, str | Path)
            else Variant(str(name), (), assignments_of(each))
            for name, each in (variants or {}).items()
        ],
        seeds=range(seed, seed + runs),
        goal=goal,
        require=listed(require),
        keep=keep,
    )
    campaign = Campaign(spec, Path(out) if out else None)
    return {**campaign.run(jobs=1, concurrency=concurrency, executor=executor), "folder": campaign.folder}
