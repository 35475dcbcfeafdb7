"""`curiosity-bt run`."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal, files_of, print_files
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.operator.interrupts import Interrupts

if TYPE_CHECKING:
    from curiosity_bt.config.loader import ConfigSource


def run(
    goal: Annotated[str | None, typer.Argument(help="What to do. Default: survey the ground.")] = None,
    require: options.Require = None,
    plan: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Run this plan, and ask no model.")
    ] = None,
    planner: options.Planner = "auto",
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    require_image: Annotated[
        bool, typer.Option("--require-image", help="Succeed only on a passing picture.")
    ] = False,
    realtime: options.Realtime = False,
    speed: options.Speed = None,
    approve: options.Approve = False,
    as_json: options.Json = False,
) -> None:
    """Run one mission on the embedded rover."""
    source, pace = options.source_of(config, sets, scenario), options.pace_of(realtime, speed)
    kind = "survey" if require_image else None
    run_one(
        goal,
        kind,
        source,
        planner,
        seed,
        out,
        pace,
        approve=approve,
        as_json=as_json,
        require=require,
        plan=plan,
    )


def run_one(
    goal: str | None,
    kind: str | None,
    source: "ConfigSource",
    planner: str,
    seed: int,
    out: Path | None,
    speed: float | None,
    *,
    approve: bool,
    as_json: bool,
    require: list[str] | None = None,
    plan: Path | None = None,
) -> None:
    from curiosity_bt.agent.llm.endpoint import Endpoint
    from curiosity_bt.cli.keyboard import Keyboard, KeyboardApprover
    from curiosity_bt.cli.views import LiveStory, StoryPrinter
    from curiosity_bt.common.text import read_text
    from curiosity_bt.missions.embedded import EmbeddedMission
    from curiosity_bt.missions.spec import make_spec
    from curiosity_bt.tracing.folder import RunFolder, new_folder
    from curiosity_bt.tracing.payloads import Summary

    if plan and planner != "auto":
        raise InputError("--plan asks no planner. Leave out one of --plan and --planner.")
    terminal, endpoint = Terminal(), Endpoint.from_environment()
    spec = make_spec(
        goal,
        source.load(seed=seed),
        kind=kind,
        require=require or None,
        plan=read_text(plan.expanduser()) if plan else None,
        planner=planner,
        endpoint=endpoint,
        seed=seed,
    )
    view = LiveStory(terminal) if LiveStory.fits(terminal) and not approve else StoryPrinter(terminal)
    approver = KeyboardApprover(Keyboard(), Terminal(stderr=as_json).say, lists=as_json) if approve else None
    with Interrupts() as interrupted, contextlib.closing(view):
        folder = RunFolder(new_folder(out))
        embedded = EmbeddedMission(spec, folder, [] if as_json else [view], approver=approver)
        summary = embedded.run(
            speed=speed, interrupted=lambda: interrupted() or bool(approver and approver.wants_stop)
        )
        is_whole = True
        try:
            embedded.report()
        except InputError as error:
            Terminal(stderr=True).error(str(error))
            is_whole = False
        if failure := embedded.mission.trace.sink_failure:  # The view that would have told it is gone.
            Terminal(stderr=True).error(failure)
    files = files_of(folder.path, Summary.of(summary).image)
    if as_json:
        who = {name: spec.planner.info.get(name) for name in ("planner", "model")}
        extra = {"error_reason": summary.error_reason, "score": summary.score, "folder": str(folder.path)}
        terminal.json({"goal": spec.goal.text, **who, **summary.data, **extra, **files})
    else:
        print_files(terminal, files)
    outcome = Summary.of(summary).outcome
    is_claim = Summary.of(summary).is_unchecked_claim
    raise typer.Exit(
        130 if outcome == "aborted" else 1 if not is_whole else 0 if summary.ok else 3 if is_claim else 1
    )
