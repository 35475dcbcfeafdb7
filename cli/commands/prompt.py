"""`curiosity-bt prompt`."""

import json
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal


def prompt(
    goal: Annotated[str | None, typer.Argument(help="Default: survey the ground.")] = None,
    require: options.Require = None,
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the request's whole body.")] = False,
) -> None:
    """Print the first request that the model would be sent. Nothing is sent."""
    from curiosity_bt.agent.llm.endpoint import Endpoint
    from curiosity_bt.agent.llm.http.request import request_body
    from curiosity_bt.agent.llm.prompt import Prompt
    from curiosity_bt.agent.llm.schema import reply_schema
    from curiosity_bt.missions.embedded import first_briefing
    from curiosity_bt.missions.spec import make_spec

    settings = options.source_of(config, sets, scenario).load()
    spec = make_spec(
        goal, settings, require=require or None, planner="baseline", endpoint=Endpoint.from_environment()
    )
    texts, schema = (
        Prompt(spec.config, spec.catalogue),
        reply_schema(spec.catalogue, with_checks=spec.may_set_checks(1)),
    )
    messages = texts.opening(texts.situation(first_briefing(spec)), passes=settings.agent.passes)
    terminal = Terminal()
    if as_json:
        terminal.json(request_body(spec.config.llm, messages, schema if settings.agent.passes == 1 else None))
        return
    for heading, text in [
        *((each["role"], each["content"]) for each in messages),
        ("schema", json.dumps(schema)),
    ]:
        terminal.say(f"--- {heading} ---", "bold")
        for line in text.split("\n"):
            terminal.say(line)
