"""The planners that have a name. A new one is a `Planner` subclass, and one more entry in `PLANNERS`."""

from collections.abc import Callable

from curiosity_bt.agent.baseline.planner import BaselinePlanner
from curiosity_bt.agent.chance import RandomPlanner
from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.own import OwnPlanner
from curiosity_bt.agent.planner import Planner
from curiosity_bt.agent.random_plans import RandomPlans
from curiosity_bt.behaviors.checks import checks_for
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.trees.catalogue import Catalogue

NO_MODEL = "rules and no model. To use one, set OPENAI_API_KEY or OPENAI_BASE_URL."


def _llm(config: Config, catalogue: Catalogue, endpoint: Endpoint, seed: int) -> Planner:
    from curiosity_bt.agent.llm.planner import LlmPlanner  # The SDK takes most of a second to import.

    return LlmPlanner(config, catalogue, endpoint)


PLANNERS: dict[str, Callable[[Config, Catalogue, Endpoint, int], Planner]] = {
    "llm": _llm,
    "baseline": lambda config, catalogue, endpoint, seed: BaselinePlanner(config, catalogue),
    "random": lambda config, catalogue, endpoint, seed: RandomPlanner(catalogue, seed=seed),
    "random_plans": lambda config, catalogue, endpoint, seed: RandomPlans(catalogue, seed=seed),
}


Named = str | Planner | type[Planner]
"""A name from `PLANNERS`, `auto`, or a user's own planner."""


def planner_name(name: str, endpoint: Endpoint) -> str:
    """The planner that `name` stands for. A user's own is loaded, so that a mistake in it shows early."""
    if ":" in name:
        OwnPlanner(name, taken=())
    elif name not in (names := ("auto", *PLANNERS)):
        raise InputError(
            f"There is no planner '{name:.80}'. {suggestion(name, names)} Your own is FILE.py:Class."
        )
    return name if name != "auto" else "llm" if endpoint.is_set else "baseline"


def make_planner(
    name: Named, config: Config, catalogue: Catalogue, *, endpoint: Endpoint, seed: int
) -> Planner:
    if not isinstance(name, str) or ":" in name:
        return OwnPlanner(name, taken=tuple(PLANNERS), checks=checks_for(config.robot))
    planner = PLANNERS[planner_name(name, endpoint)](config, catalogue, endpoint, seed)
    if name == "auto" and not endpoint.is_set:
        planner.info = {**planner.info, "note": NO_MODEL}
    return planner
