"""`curiosity-bt rehearse`."""

from pathlib import Path
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal, print_files


def rehearse(
    plan: Annotated[Path, typer.Argument(metavar="FILE", help="A plan.", show_default=False)],
    require: options.Require = None,
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PAGE", help="Write a page with the tree and the route.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Try a plan on the twin, and run nothing. Exits 1 if it would be refused."""
    from curiosity_bt.agent.llm.endpoint import Endpoint
    from curiosity_bt.common.text import read_text
    from curiosity_bt.missions.preview import rehearse_plan, rehearse_to_page
    from curiosity_bt.missions.spec import make_spec

    spec = make_spec(
        f"Rehearsal of {plan.name}",
        options.source_of(config, sets, scenario).load(),
        require=require or None,
        plan=read_text(plan.expanduser()),
        endpoint=Endpoint.from_environment(),
    )
    rehearsal = rehearse_to_page(spec, out.expanduser()) if out else rehearse_plan(spec)
    terminal, refusal, files = Terminal(), rehearsal.refusal, {"page": str(out)} if out else {}
    if as_json:
        terminal.json({**rehearsal.record(), "refused": bool(refusal), "text": str(rehearsal), **files})
    else:
        terminal.say(f"{'rehearsal:':<12} {rehearsal}")
        if refusal:
            terminal.say(f"{'verdict:':<12} The plan would be refused.", "red")
        elif rehearsal.bright.stops_at:
            terminal.say(f"{'verdict:':<12} The plan would run, but only a part was rehearsed.", "yellow")
        else:
            terminal.say(f"{'verdict:':<12} The plan would run.", "green")
        print_files(terminal, files)
    raise typer.Exit(1 if refusal else 0)
