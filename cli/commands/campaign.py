"""`curiosity-bt campaign`."""

from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal, print_files
from curiosity_bt.missions.operator.interrupts import Interrupts
from curiosity_bt.tracing.text import counted


class Keep(str, Enum):
    FAILED = "failed"
    ALL = "all"
    NONE = "none"


def _many(name: str, text: str) -> Any:
    return typer.Option(name, metavar="NAME", help=f"{text} May repeat.")


def campaign(
    scenarios: Annotated[
        list[str] | None, _many("--scenario", "Or a file, 'fault_*' or 'task_*'. Default: the plain surveys.")
    ] = None,
    catalogues: Annotated[list[str] | None, _many("--catalogue", "Default: standard.")] = None,
    planners: Annotated[
        list[str] | None,
        _many(
            "--planner", "Also random_plans, or FILE.py:Class. Default: baseline, random, and a model if set."
        ),
    ] = None,
    models: Annotated[list[str] | None, _many("--model", "A model for the llm planner.")] = None,
    variants: Annotated[
        list[str] | None,
        typer.Option(
            "--variant", metavar="NAME=DIR|NAME:KEY=VALUE", help="Named settings to compare. May repeat."
        ),
    ] = None,
    runs: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Seeds for each scenario.")] = 10,
    seed: Annotated[int, typer.Option(min=0, max=2**53, metavar="N", help="The first seed.")] = 0,
    goal: Annotated[str | None, typer.Option(help="Default: the scenario's, or the survey.")] = None,
    require: options.Require = None,
    require_image: Annotated[
        bool, typer.Option("--require-image", help="Judge the goal as a survey.")
    ] = False,
    jobs: options.Jobs = None,
    concurrency: Annotated[
        int | None,
        typer.Option(
            min=1, max=1024, metavar="N", help="Missions that wait on a model at once. Default: --jobs."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder, or one to resume.")] = None,
    keep: Annotated[
        Keep, typer.Option(help="Which runs to keep, beside a model's and unsafe ones.")
    ] = Keep.FAILED,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 on a breach or a missed limit.")] = False,
    configs: Annotated[
        list[Path] | None, typer.Option("--config", metavar="DIR", help="Files that overlay the defaults.")
    ] = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Run scenarios x seeds x variants x catalogues x planners, and report the figures."""
    from curiosity_bt.agent.llm.endpoint import Endpoint
    from curiosity_bt.cli.campaign_view import print_results
    from curiosity_bt.evaluation.campaign.results import files_of
    from curiosity_bt.evaluation.campaign.runner import Campaign
    from curiosity_bt.evaluation.campaign.spec import CampaignSpec, parse_variants, repeated_keys
    from curiosity_bt.evaluation.workers import cores
    from curiosity_bt.review.figure_text import missing_text

    terminal, aside = Terminal(), Terminal(stderr=True)
    if configs and len(configs) > 1:
        aside.say(
            "warning: only the last --config counts. To compare them, use --variant NAME=DIR.", "yellow"
        )
    for key in repeated_keys(sets or ()):
        aside.say(
            f"warning: only the last --set {key} counts. To compare them, use --variant NAME:{key}=VALUE.",
            "yellow",
        )
    wanted = CampaignSpec(
        source=options.source_of(configs[-1] if configs else None, sets),
        endpoint=Endpoint.from_environment(),
        scenarios=scenarios or (),
        catalogues=catalogues or (),
        planners=planners or (),
        models=models or (),
        variants=parse_variants(variants or ()),
        seeds=range(seed, seed + runs),
        goal=goal,
        kind="survey" if require_image else None,
        require=require or (),
        keep=keep.value,
    )
    work = Campaign(wanted, out)
    aside.say(
        f"{counted(work.total, 'mission')}: {work.resumed:,} done before, "
        f"{work.model_missions:,} to run with a model."
    )
    for note in work.notes():
        aside.say(note, "yellow")
    with Interrupts() as interrupted, aside.progress(work.total, done=work.resumed) as progress:
        results = work.run(
            jobs=jobs or cores(), concurrency=concurrency, progress=progress, interrupted=interrupted
        )
    if as_json:
        terminal.json(results)
    else:
        print_results(terminal, results)
        print_files(terminal, files_of(work.folder, results))
    if not results["finished"]:
        resume = f"To resume, run the same command with --out {work.folder}"
        aside.say(f"Interrupted. {missing_text(results)} {resume}", "yellow")
        raise typer.Exit(130)
    raise typer.Exit(1 if check and results["misses"] else 0)
