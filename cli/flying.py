"""`run` and `ask`: one mission on the embedded rover."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.paths import files_of, print_files
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.config.errors import InputError
from curiosity_bt.missions.interrupts import Interrupts
from curiosity_bt.tracing.events import GOOD_OUTCOMES

if TYPE_CHECKING:
    from curiosity_bt.config.loader import ConfigSource
    from curiosity_bt.trees.goals import GoalKind


def run(
    goal: Annotated[str | None, typer.Argument(help="What to do. Default: survey the ground.")] = None,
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
    source, pace = options.source_of(config, sets, scenario), speed or (1.0 if realtime else None)
    _fly(
        goal,
        "survey" if require_image else None,
        source,
        planner,
        seed,
        out,
        pace,
        approve=approve,
        as_json=as_json,
    )


def ask(
    question: Annotated[str | None, typer.Argument(help="Default: the rover's status.")] = None,
    planner: options.Planner = "auto",
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    seed: options.Seed = 0,
    out: options.Out = None,
    realtime: options.Realtime = False,
    as_json: options.Json = False,
) -> None:
    """Ask the embedded rover a question. Nothing can move."""
    source, pace = options.source_of(config, sets, scenario), 1.0 if realtime else None
    _fly(question, "question", source, planner, seed, out, pace, approve=False, as_json=as_json)


def _fly(
    goal: str | None,
    kind: "GoalKind | None",
    source: "ConfigSource",
    planner: str,
    seed: int,
    out: Path | None,
    speed: float | None,
    *,
    approve: bool,
    as_json: bool,
) -> None:
    from curiosity_bt.cli.keyboard import Keyboard, KeyboardApprover
    from curiosity_bt.cli.views import LiveStory, StoryPrinter
    from curiosity_bt.config.endpoint import Endpoint
    from curiosity_bt.missions.embedded import EmbeddedMission
    from curiosity_bt.missions.recording import Recording
    from curiosity_bt.missions.wiring import make_orders

    terminal, endpoint = Terminal(), Endpoint.from_environment()
    orders = make_orders(
        goal, source.load(seed=seed), kind=kind, planner=planner, endpoint=endpoint, seed=seed
    )
    view = LiveStory(terminal) if LiveStory.fits(terminal) and not approve else StoryPrinter(terminal)
    approver = KeyboardApprover(Keyboard(), Terminal(stderr=as_json)) if approve else None
    with Interrupts() as interrupted, contextlib.closing(view):
        recording = Recording(out, [] if as_json else [view])
        flight = EmbeddedMission(orders, recording.trace, approver=approver)
        with recording.reported_on_error():
            summary = flight.run(
                speed=speed, interrupted=lambda: interrupted() or bool(approver and approver.wants_stop)
            )
        is_whole = True
        try:
            recording.finish()
        except InputError as error:
            Terminal(stderr=True).error(str(error))
            is_whole = False
        if failure := recording.trace.listener_failure:  # The view that would have told it is gone.
            Terminal(stderr=True).error(failure)
    files = files_of(recording.path, summary)
    if as_json:
        card = {name: orders.planner.card.get(name) for name in ("planner", "model")}
        extra = {"error_reason": summary.error_reason, "score": summary.score, "folder": str(recording.path)}
        terminal.json({"goal": orders.goal.text, **card, **summary.data, **extra, **files})
    else:
        print_files(terminal, files)
    outcome = summary.data["outcome"]
    is_good = outcome in GOOD_OUTCOMES and is_whole
    raise typer.Exit(130 if outcome == "aborted" else 0 if is_good else 1)
