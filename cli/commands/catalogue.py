"""`curiosity-bt catalogue`."""

from curiosity_bt.cli import options
from curiosity_bt.cli.terminal import Terminal


def catalogue(
    config: options.ConfigDir = None, sets: options.Sets = None, as_json: options.Json = False
) -> None:
    """List the subtrees, with their parameters and costs."""
    from curiosity_bt.missions.plugins import load_catalogue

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
        terminal.say(f"Not offered: {', '.join(others)}. See agent.catalogue, include and exclude.")
