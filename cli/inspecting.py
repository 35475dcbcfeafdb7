"""`catalogue`, `scenarios` and `prompt`: what a mission would be given."""

import json
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal


def catalogue(
    config: options.ConfigDir = None, sets: options.Sets = None, as_json: options.Json = False
) -> None:
    """List the subtrees, with their parameters and costs."""
    from curiosity_bt.missions.modules import load_catalogue

    settings = options.source_of(config, sets).load()
    offer, terminal = load_catalogue(settings), Terminal()
    if as_json:
        terminal.json(
            [
                {
                    "name": each.name,
                    "description": each.description,
                    "parameters": {parameter.name: parameter.hint for parameter in each.parameters},
                    "moves": each.moves,
                    "cost": offer.base_cost(each),
                }
                for each in offer
            ]
        )
        return
    rows = [(each.signature, f"{offer.base_cost(each):g}", each.description) for each in offer]
    terminal.table(("subtree", "cost", "does"), rows, title=f"The {settings.agent.catalogue} catalogue")
    terminal.say(f"Each metre travelled adds {settings.travel_cost_per_m:g} to the cost.")
    if others := [name for name in offer.known if name not in offer]:
        terminal.say(f"Not offered: {', '.join(others)}. --set agent.catalogue=full offers all.")


def scenarios() -> None:
    """List the scenarios that come with the product."""
    from curiosity_bt.config.loader import ConfigSource, shipped_scenarios

    each = [ConfigSource(scenario=name).load().scenario for name in shipped_scenarios()]
    each.sort(key=lambda scenario: scenario.expect == "safe")
    Terminal().table(
        ("scenario", "right", "world"), [(one.name, one.expect, one.description) for one in each]
    )


def prompt(
    goal: Annotated[str | None, typer.Argument(help="Default: survey the ground.")] = None,
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the request's whole body.")] = False,
) -> None:
    """Print the first request that the model would be sent. Nothing is sent."""
    from curiosity_bt.agent.request import request_body
    from curiosity_bt.agent.schema import reply_schema
    from curiosity_bt.config.endpoint import Endpoint
    from curiosity_bt.missions.preview import first_messages
    from curiosity_bt.missions.wiring import make_orders

    settings = options.source_of(config, sets, scenario).load()
    orders = make_orders(goal, settings, planner="baseline", endpoint=Endpoint.from_environment())
    messages, schema = first_messages(orders, passes=settings.agent.passes), reply_schema(orders.catalogue)
    terminal = Terminal()
    if as_json:
        terminal.json(
            request_body(orders.config.llm, messages, schema if settings.agent.passes == 1 else None)
        )
        return
    for heading, text in [
        *((each["role"], each["content"]) for each in messages),
        ("schema", json.dumps(schema)),
    ]:
        terminal.say(f"--- {heading} ---", "bold")
        for line in text.split("\n"):
            terminal.say(line)
