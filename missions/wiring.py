"""Puts a mission's orders together, for any rover."""

from collections.abc import Callable, Mapping
from typing import Any

from curiosity_bt.agent.baseline import BaselinePlanner
from curiosity_bt.agent.belief import BeliefReader
from curiosity_bt.agent.chance import RandomPlanner
from curiosity_bt.agent.rules import rules_hash
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.modules import load_catalogue
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.goals import GoalKind, parse_goal
from curiosity_bt.trees.orders import Orders
from curiosity_bt.trees.planner import Carryover, Planner

PLANNERS = ("auto", "llm", "baseline", "random")
NO_MODEL = "rules and no model. To use one, set OPENAI_API_KEY or OPENAI_BASE_URL."


def planner_name(name: str, endpoint: Endpoint) -> str:
    """The planner that `name` stands for."""
    if name not in PLANNERS:
        raise InputError(f"There is no planner '{name:.80}'. {suggestion(name, PLANNERS)}")
    return name if name != "auto" else "llm" if endpoint.is_set else "baseline"


def with_model(config: Config, model: str | None) -> Config:
    return (
        config.model_copy(update={"llm": config.llm.model_copy(update={"model": model})}) if model else config
    )


def make_planner(
    name: str, config: Config, catalogue: Catalogue, *, endpoint: Endpoint, seed: int
) -> Planner:
    resolved = planner_name(name, endpoint)
    if resolved == "llm":
        from curiosity_bt.agent.llm import LlmPlanner  # The SDK takes most of a second to import.

        return LlmPlanner(config, catalogue, endpoint)
    if resolved == "random":
        return RandomPlanner(catalogue, seed=seed)
    planner = BaselinePlanner(config, catalogue)
    if name == "auto":
        planner.card = {**planner.card, "note": NO_MODEL}
    return planner


def make_orders(
    goal: str | None,
    config: Config,
    *,
    kind: GoalKind | None = None,
    planner: str | Callable[[Config, Catalogue], Planner] = "auto",
    endpoint: Endpoint | None = None,
    seed: int = 0,
    carryover: Carryover | None = None,
    details: Mapping[str, Any] | None = None,
) -> Orders:
    """Checks all input and touches nothing. Raises `InputError`. With no `endpoint` there is no model."""
    endpoint = endpoint or Endpoint()
    config = with_model(config, endpoint.model)
    parsed = parse_goal(goal and endpoint.scrub(goal), config.goals, kind=kind)
    catalogue = load_catalogue(config, parsed.kind)
    return Orders(
        goal=parsed,
        config=config,
        catalogue=catalogue,
        planner=(
            make_planner(planner, config, catalogue, endpoint=endpoint, seed=seed)
            if isinstance(planner, str)
            else planner(config, catalogue)
        ),
        read_belief=BeliefReader(config.belief),
        seed=seed,
        carryover=carryover or Carryover(),
        details={"rover": "embedded", "rules_hash": rules_hash(config), **(details or {})},
    )
