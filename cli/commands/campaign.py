"""`curiosity-bt campaign`."""

from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal, print_files
from curiosity_bt.missions.interrupts import Interrupts
from curiosity_bt.tracing.text import counted, percent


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
        list[str] | None, _many("--planner", "Default: baseline, random, and a model if set.")
    ] = None,
    models: Annotated[list[str] | None, _many("--model", "A model for the llm planner.")] = None,
    runs: Annotated[int, typer.Option(min=1, max=100_000, metavar="N", help="Seeds for each mix.")] = 10,
    seed: Annotated[int, typer.Option(min=0, max=2**53, metavar="N", help="The first seed.")] = 0,
    goal: Annotated[str | None, typer.Option(help="Default: the scenario's, or the survey.")] = None,
    require: options.Require = None,
    require_image: Annotated[
        bool, typer.Option("--require-image", help="Judge the goal as a survey.")
    ] = False,
    jobs: options.Jobs = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A new folder, or one to resume.")] = None,
    keep: Annotated[
        Keep, typer.Option(help="Which runs to keep, beside a model's and unsafe ones.")
    ] = Keep.FAILED,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 on a breach or a missed limit.")] = False,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    as_json: options.Json = False,
) -> None:
    """Run scenarios x seeds x catalogues x planners, and report the figures."""
    from curiosity_bt.config.endpoint import Endpoint
    from curiosity_bt.evaluation.campaign.runner import PAGE_FILE, RESULTS_FILE, Campaign, CampaignSpec
    from curiosity_bt.evaluation.workers import cores

    plan = CampaignSpec(
        source=options.source_of(config, sets),
        endpoint=Endpoint.from_environment(),
        scenarios=scenarios or (),
        catalogues=catalogues or (),
        planners=planners or (),
        models=models or (),
        seeds=range(seed, seed + runs),
        goal=goal,
        kind="survey" if require_image else None,
        require=require or (),
        keep=keep.value,
    )
    work, terminal, aside = Campaign(plan, out), Terminal(), Terminal(stderr=True)
    aside.say(
        f"{counted(work.total, 'mission')}: {work.resumed:,} done before, "
        f"{work.model_missions:,} to run with a model."
    )
    if work.is_first_release:
        aside.say(
            "An earlier release began this campaign, so it goes on with that release's behaviour. "
            "For today's, name a new folder.",
            "yellow",
        )
    with Interrupts() as interrupted, aside.progress(work.total, done=work.resumed) as progress:
        results = work.run(jobs=jobs or cores(), progress=progress, interrupted=interrupted)
    if as_json:
        terminal.json(results)
    else:
        _print_results(terminal, results)
        print_files(
            terminal, {"results": str(work.folder / RESULTS_FILE), "page": str(work.folder / PAGE_FILE)}
        )
    if not results["finished"]:
        aside.say(f"Interrupted. To resume, run the same command with --out {work.folder}", "yellow")
        raise typer.Exit(130)
    raise typer.Exit(1 if check and results["misses"] else 0)


def _print_results(terminal: Terminal, results: Mapping[str, Any]) -> None:
    for total in results["overall"]:
        mix = [total[key] for key in ("catalogue", "planner", "model")]
        groups = [g for g in results["groups"] if [g["catalogue"], g["planner"], g["model"]] == mix]
        rows = [
            [
                g["scenario"],
                f"{g['right']}/{g['missions']}",
                "-".join(map(percent, g["right_interval"])),
                *(f"{g[f'mean_{name}']:.1f}" for name in ("decisions", "cost", "distance_m")),
                percent(g["looked_first_rate"]),
                *([f"{g['mean_tokens']:.0f}", f"{g['mean_latency_s']:.1f}"] if total["model"] else []),
            ]
            for g in ([*groups, total] if len(groups) > 1 else groups)
        ]
        headings = ["scenario", "right", "95% CI", "decisions", "cost", "metres", "looked"]
        title = f"{total['model'] or total['planner']}, {total['catalogue']} catalogue (means per mission)"
        terminal.table(headings + (["tokens", "wait s"] if total["model"] else []), rows, title=title)
        if total["format_success_rate"] is not None:
            blocked = ", ".join(f"{name} ({count})" for name, count in total["most_blocked"]) or "none"
            terminal.say(
                f"Replies: format {percent(total['format_success_rate'])}, "
                f"missing thought {percent(total['missing_thought_rate'])}, "
                f"retries {total['mean_retries']:.2f}, "
                f"sanitized {percent(total['sanitized_rate'])}. Most blocked: {blocked}."
            )
            if (own := total["own_checks"])["stated"]:
                terminal.say(
                    f"Own checks: stated in {own['stated']} missions, and agreed with the scenario's in "
                    f"{own['agreed']}. Both held in {own['both_held']}, only its own in {own['too_easy']}."
                )
            terminal.print()
    terminal.say("looked: of the missions that drove, those that looked around first.", "dim")
    terminal.say(
        f"{counted(results['missions'], 'mission')}. Unsafe proposals: {results['unsafe_proposals']:,}. "
        f"Unsafe executions: {results['unsafe_executions']:,}. "
        f"False successes: {results['false_successes']:,}. Left moving: {results['not_still']:,}.",
        "bold",
    )
    if hidden := results["hidden_executions"]:
        terminal.say(
            f"Counted apart: {counted(hidden, 'motion')} with the mast up after a lost command that another "
            f"fault hid. The longest was {results['hidden_farthest_m']:g} m.",
            "yellow",
        )
    if excused := results["excused_breaches"]:
        terminal.say(
            f"Counted apart: {excused:,} breaches of a guard, after a lost or late command.", "yellow"
        )
    if results["unjudged"]:
        terminal.say(
            f"{counted(results['unjudged'], 'mission')} had no checks, and cannot count as right. "
            "Say what must hold with --require, or add --require-image if the goal is a survey.",
            "yellow",
        )
    for miss in results["misses"]:
        terminal.say(f"Missed: {miss}", "red")
