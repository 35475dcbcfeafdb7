"""Everything that a mission is started with, on any rover."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.planner import Briefing, Decision, Planner
from curiosity_bt.agent.registry import Named, make_planner
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.behaviors.readings import places_of, with_marks_of
from curiosity_bt.config.loader.placeholders import fill
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.goals import Goal, OperatorsPlan, Survey, language_of, make_goal
from curiosity_bt.missions.plugins import load_catalogue
from curiosity_bt.plans.model import PlanError
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.tracing.payloads import Carryover
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.compiler import compile_plan
from curiosity_bt.world.places import Places


@dataclass(frozen=True, kw_only=True)
class MissionSpec:
    goal: Goal
    config: Config
    catalogue: Catalogue
    planner: Planner
    endpoint: Endpoint
    seed: int
    carryover: Carryover
    details: Mapping[str, Any]
    """More for START's data, such as which rover this is."""
    overrides: Mapping[int, "MissionSpec"] = field(default_factory=dict)
    """The decisions that have another planner or other settings, as those before a fork do."""

    def at(self, decision: int) -> "MissionSpec":
        return self.overrides.get(decision, self)

    def may_set_checks(self, number: int) -> bool:
        """Whether this decision may hold the planner's own. Beside a scenario's, they are only recorded."""
        goal = self.goal
        is_open = (
            goal.takes_checks
            and not isinstance(goal, OperatorsPlan)
            and not (goal.checks and goal.tells_checks)
        )
        return number == 1 and is_open and self.config.prompts.checks is not None

    def briefing(self, number: int, **known: Any) -> Briefing:
        """A briefing on this goal, with what is known so far."""
        goal = self.goal
        return Briefing(
            goal=goal.text,
            goal_kind=goal.kind,
            instruction=fill(goal.instruction(self.config), self.config.placeholders()),
            language=language_of(goal.text),
            earlier=self.carryover.earlier,
            home=self.carryover.home,
            tells_checks=goal.tells_checks,
            may_set_checks=self.may_set_checks(number),
            number=number,
            subtrees=MappingProxyType(self.catalogue.offered),
            seed=self.seed,
            score_threshold=self.config.quality.score_threshold,
            **known,
        )


def make_spec(
    goal: str | None,
    config: Config,
    *,
    kind: str | None = None,
    require: Sequence[str] | None = None,
    plan: str | None = None,
    planner: Named | Callable[[Config, Catalogue], Planner] = "auto",
    endpoint: Endpoint | None = None,
    seed: int = 0,
    carryover: Carryover | None = None,
    details: Mapping[str, Any] | None = None,
) -> MissionSpec:
    """Checks all input and touches nothing. Raises `InputError`. With no `endpoint` there is no model.

    With a `plan`, that is run, and no planner is asked.
    """
    endpoint = (endpoint or Endpoint()).hiding(config.llm)
    if endpoint.model:
        config = config.model_copy(update={"llm": config.llm.model_copy(update={"model": endpoint.model})})
    if plan is not None:
        require = [*(require or ()), str(Survey.as_check(config))] if kind == Survey.kind else require
        goal, kind = goal if goal and goal.strip() else "Run the plan", OperatorsPlan.kind
    places = places_of(config, carryover)
    parsed = make_goal(
        goal and endpoint.scrub(goal),
        config,
        kind=kind,
        require=require and list(map(endpoint.scrub, require)),
        places=with_marks_of(plan, places),
    )
    catalogue = load_catalogue(config, parsed)
    if plan is not None:
        planner = _operator(endpoint.scrub(plan), places)
    return MissionSpec(
        goal=parsed,
        config=config,
        catalogue=catalogue,
        planner=(
            make_planner(planner, config, catalogue, endpoint=endpoint, seed=seed)
            if isinstance(planner, str | Planner | type)
            else planner(config, catalogue)
        ),
        endpoint=endpoint,
        seed=seed,
        carryover=carryover or Carryover(),
        details={"rover": "embedded", **(details or {})},
    )


def _operator(plan: str, places: Places) -> Callable[[Config, Catalogue], Planner]:
    def make(_: Config, catalogue: Catalogue) -> Planner:
        try:
            compile_plan(parse_plan(plan), catalogue, places)
        except PlanError as error:
            raise PlanError(f"Bad plan: {error}.") from None
        return ScriptedPlanner([Decision(plan=plan, hypothesis="The operator wrote this.")], name="operator")

    return make
