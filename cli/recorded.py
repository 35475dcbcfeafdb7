"""`show`, `review`, `audit` and `replay`: what can be done with a run folder."""

import itertools
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.paths import files_of, print_files
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.config.errors import InputError
from curiosity_bt.missions.interrupts import Interrupts
from curiosity_bt.tracing.events import GOOD_OUTCOMES, Event
from curiosity_bt.tracing.story import planner_label, state_text, totals_text

if TYPE_CHECKING:
    from curiosity_bt.tracing.reader import Run


class Format(str, Enum):
    TEXT = "text"
    DOT = "dot"
    JSON = "json"


def _read(path: Path) -> "Run":
    from curiosity_bt.tracing.reader import read_run

    return read_run(path)


def _say_if_unfinished(run: "Run", terminal: Terminal) -> None:
    from curiosity_bt.tracing.reader import UNFINISHED

    if run.summary is None:
        terminal.say(UNFINISHED, "yellow")


def show(
    path: options.RunPath,
    tick: Annotated[int | None, typer.Option(metavar="N", help="Print the tree as it stood then.")] = None,
    form: Annotated[
        Format, typer.Option("--format", help="Of the tree. With no --tick, the last.")
    ] = Format.TEXT,
) -> None:
    """Tell a run's story, or print its tree at one tick."""
    from curiosity_bt.cli.views import StoryPrinter, tree_view
    from curiosity_bt.tracing.snapshot import Snapshot

    run, terminal = _read(path), Terminal()
    last = run.events[-1].tick
    if tick is None and form is Format.TEXT:
        story = StoryPrinter(terminal)
        for event in run.events:
            story(event)
        story.close()
        if run.image:
            print_files(terminal, {"picture": str(run.image)})
    elif tick is not None and not 0 <= tick <= last:
        raise InputError(f"--tick {tick}: this run has ticks 0 to {last}.")
    else:
        snapshot = Snapshot.at(run.events, last if tick is None else tick)
        if form is Format.JSON:
            terminal.json(snapshot.record())
        elif form is Format.DOT:
            terminal.raw(snapshot.dot())
        else:
            terminal.say(
                f"Tick {tick} of {last}" + (f": {state_text(snapshot.state)}" if snapshot.state else "")
            )
            terminal.print(tree_view(terminal, snapshot))
    _say_if_unfinished(run, Terminal(stderr=form is not Format.TEXT))


def review(
    path: options.RunPath,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file, in place of RUN's own.")
    ] = None,
) -> None:
    """Write a run's report.html."""
    from curiosity_bt.review.report import write_report

    run, terminal = _read(path), Terminal()
    if out is not None and out.exists():
        raise InputError(f"{out} is there already, and nothing is overwritten. Name a new file.")
    print_files(terminal, {"report": str(write_report(run, out))})
    _say_if_unfinished(run, terminal)


def audit(path: options.RunPath, as_json: options.Json = False) -> None:
    """Check a run's safety from its Trace alone. Exits 1 on a breach."""
    from curiosity_bt.tracing import audit as auditing

    run, terminal = _read(path), Terminal()
    found = auditing.audit(run)
    if as_json:
        terminal.json(found.record())
    else:
        for check, title in auditing.CHECKS.items():
            breaches = [breach for breach in found.breaches if breach.check == check]
            terminal.say(f"{'BREACH' if breaches else 'ok':<7}{title}", "red" if breaches else "green")
            for breach in breaches:
                terminal.say(f"       seq {breach.seq}: {breach.message}")
        terminal.say(f"Unsafe proposals, all refused: {found.unsafe_proposals}")
        terminal.say(f"Unsafe executions: {found.unsafe_executions}")
    raise typer.Exit(0 if found.ok else 1)


def replay(
    path: options.RunPath,
    fork_at: Annotated[int | None, typer.Option(metavar="N", help="Decide anew from decision N on.")] = None,
    planner: Annotated[
        str | None, typer.Option(help="Who takes over at the fork. Default: as recorded.")
    ] = None,
    choose: Annotated[str | None, typer.Option(metavar="'SUBTREE K=V'", help="Your own decision N.")] = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the new run here.")] = None,
) -> None:
    """Run a recorded mission again, and compare. Exits 1 if they differ."""
    from curiosity_bt.config.endpoint import Endpoint
    from curiosity_bt.missions.recording import Recording
    from curiosity_bt.missions.replay import Fork, Replay
    from curiosity_bt.tracing.reader import Run
    from curiosity_bt.tracing.writer import Trace

    run, terminal, fork = _read(path), Terminal(), None
    if fork_at is not None:
        fork = Fork(at=fork_at, planner=planner, choice=choose, endpoint=Endpoint.from_environment())
    elif planner or choose:
        raise InputError("--planner and --choose need --fork-at N, which says where they take over.")
    again = Replay(run, options.source_of(config, sets), fork)
    events: list[Event] = []
    with Interrupts() as interrupted:
        recording = Recording(out, [events.append]) if out or fork else None
        summary = again.run(
            recording.trace if recording else Trace(None, [events.append]), interrupted=interrupted
        )
        if recording:
            recording.finish()
    _say_if_unfinished(run, terminal)
    if not again.timed:
        terminal.say(
            "This is a ROS run. Its choices were played on the embedded rover; timing is not compared."
        )
    if fork:
        _side_by_side(terminal, run, Run(run.folder, events), fork.at)
        is_good = summary.data["outcome"] in GOOD_OUTCOMES
    else:
        difference = again.difference(events)
        compared = "decisions, commands, scores and tree statuses" if again.timed else "decisions and results"
        terminal.say(f"First difference: {difference}" if difference else f"The replay matches: {compared}.")
        is_good = difference is None
    if recording:
        print_files(terminal, files_of(recording.path, summary))
    raise typer.Exit(130 if interrupted() else 0 if is_good else 1)


def _side_by_side(terminal: Terminal, recorded: "Run", forked: "Run", fork_at: int) -> None:
    def steps(run: "Run") -> list[str]:
        results = {event.decision: event.message for event in run.events if event.kind == "RESULT"}
        decisions = (event for event in run.events if event.kind == "DECIDE")
        return [f"{event.message} → {results.get(event.decision, 'no result')}" for event in decisions]

    pairs = enumerate(itertools.zip_longest(steps(recorded), steps(forked), fillvalue=""), start=1)
    rows: list[tuple[str, ...]] = [
        (f"{number}{' fork' if number == fork_at else ''}", *pair) for number, pair in pairs
    ]
    runs = (recorded, forked)
    rows.append(("planner", *(planner_label(run.start.data) for run in runs)))
    rows.append(("outcome", *(run.outcome for run in runs)))
    rows.append(("totals", *(totals_text(run.totals) for run in runs)))
    terminal.table(("#", "recorded", "fork"), rows)
