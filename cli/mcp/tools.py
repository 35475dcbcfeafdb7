"""The tools that a client is offered, and their arguments."""

import contextlib
import json
import math
from collections.abc import Mapping
from typing import Annotated, Any

from mcp.types import Tool, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from curiosity_bt.agent.llm.prompt import Prompt, limits_of
from curiosity_bt.agent.llm.rules import filled_rules
from curiosity_bt.agent.planner import Decision
from curiosity_bt.behaviors.checks import checks_for
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.plans.model import PlanError
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.compiler import compile_choice, compile_plan
from curiosity_bt.trees.parameters import Call, Parameter
from curiosity_bt.trees.subtree import Subtree
from curiosity_bt.world.places import Places

_OWN_TOOLS = ("start_mission", "status", "wait_for_step", "abort", "run_plan")
_LONGEST_HYPOTHESIS = 2000
_HYPOTHESIS = {
    "type": "string",
    "description": "Why you choose this: the cause you believe in, and your subgoal.",
}
_PLACE = {"type": "string", "description": "The name of a place, for x_m and y_m. status lists the places."}
_NOTHING = {"type": "object", "properties": {}}
_READS = ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)


def _acts(*, destructive: bool, idempotent: bool = False) -> ToolAnnotations:
    """Clients ask their user before a destructive tool, so whatever stops the rover must not be one."""
    return ToolAnnotations(
        read_only_hint=False, destructive_hint=destructive, idempotent_hint=idempotent, open_world_hint=False
    )


def _from_json(text: str) -> Any:
    """Many clients send each argument as JSON text. Other text stays as it is."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _value(parameter: Parameter, given: Any) -> Any:
    if not isinstance(given, str) or parameter.accepts(given):
        return given
    with contextlib.suppress(ValueError):
        if parameter.accepts(typed := parameter.parse(given)):
            return typed
    return _from_json(given)


def _schema(parameter: Parameter) -> dict[str, Any]:
    """With its bounds. JSON cannot hold an infinite one."""
    schema = {**TypeAdapter(parameter.annotation).json_schema(), "description": parameter.hint}
    return {key: value for key, value in schema.items() if value not in (math.inf, -math.inf)}


class MissionArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    goal: Annotated[str, Field(description="In the operator's words.")] = ""
    require: Annotated[list[str], Field(description="Checks that say when the goal is met.")] = []

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "MissionArguments":
        given = dict(arguments)
        if isinstance(text := given.get("require"), str):
            checks = _from_json(text) if text.strip() else None
            given["require"] = [checks] if isinstance(checks, str) else checks
        given = {name: value for name, value in given.items() if value is not None}
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            mistake = error.errors()[0]
            raise InputError(f"{mistake['loc'][0]!s:.80}: {mistake['msg']}.") from error


class Tools:
    def __init__(self, config: Config, catalogue: Catalogue) -> None:
        self._config, self._catalogue = config, catalogue
        self._subtrees = {
            f"run_{each.name}" if each.name in _OWN_TOOLS else each.name: each for each in catalogue
        }

    @property
    def instructions(self) -> str:
        rules = [*filled_rules(self._config).values(), *self._catalogue.guard_rules.values()]
        return "\n".join(
            [
                "You steer a rover through a behavior tree, which enforces the rules and records "
                "the mission. Call start_mission, and then one step at a time, or run_plan for several. "
                "A refusal is a result: read its reason, and choose again. "
                "If a step is still running, call wait_for_step until it has a result.",
                *(f"- {rule}" for rule in rules),
            ]
        )

    def listed(self) -> list[Tool]:
        forms = "\n".join(f"- {kind.form}" for kind in checks_for(self._config.robot).values())
        start = (
            "Starts a mission, and ends any that is open. With checks, it succeeds once measurements "
            f'show them. Write each as NAME KEY=VALUE, such as "at x_m=1 y_m=-2":\n{forms}'
        )
        return [
            Tool(
                name="start_mission",
                description=start,
                input_schema=MissionArguments.model_json_schema(),
                annotations=_acts(destructive=True),
            ),
            Tool(
                name="status",
                description="The measured state, the places and the open mission. Free, also during a step.",
                input_schema=_NOTHING,
                annotations=_READS,
            ),
            Tool(
                name="wait_for_step",
                description="Waits for the step that is still running, and gives its result. It is free.",
                input_schema=_NOTHING,
                annotations=_READS,
            ),
            Tool(
                name="abort",
                description="Stops the rover at once, and ends the mission.",
                input_schema=_NOTHING,
                annotations=_acts(destructive=False, idempotent=True),
            ),
            *([self._plan_tool()] if self._catalogue.takes_plans else []),
            *(self._tool(name, subtree) for name, subtree in self._subtrees.items()),
        ]

    def decision(
        self, tool: str, arguments: Mapping[str, Any], places: Places, offered: Catalogue | None = None
    ) -> Decision:
        """`offered` is what an open mission's goal offers. A mistake raises `InputError`."""
        given = {name: value for name, value in arguments.items() if value is not None}
        hypothesis = str(given.get("hypothesis") or "")[:_LONGEST_HYPOTHESIS] or "The client gave no reason."
        try:
            if tool == "run_plan":
                return Decision(plan=_plan(given, offered or self._catalogue, places), hypothesis=hypothesis)
            subtree = self._subtrees[tool]
            params = _params(subtree, given)
            compile_choice(Call(subtree.name, params), self._catalogue, places)
        except InputError as error:
            raise InputError(f"{str(error).rstrip('.')}. Nothing ran.") from None
        return Decision(subtree=subtree.name, params=params, hypothesis=hypothesis)

    def _plan_tool(self) -> Tool:
        catalogue = self._catalogue
        description = [
            "Runs a plan as one decision. Unless it is a single step, it is first rehearsed on a twin, "
            "and refused if it fails there."
            if self._config.agent.rehearse
            else "Runs a plan as one decision.",
            Prompt(self._config, catalogue).texts["plan_language"],
            f"The steps are: {'; '.join(each.signature for each in catalogue)}.",
            limits_of(catalogue),
        ]
        plan = {"type": "string", "description": "The plan's text."}
        return Tool(
            name="run_plan",
            description="\n".join(description),
            input_schema=_arguments({"plan": plan}, ["plan"]),
            annotations=_acts(destructive=True),
        )

    def _tool(self, name: str, subtree: Subtree) -> Tool:
        properties = {each.name: _schema(each) for each in subtree.parameters}
        required = [each.name for each in subtree.parameters if not each.is_optional]
        if subtree.takes_a_place:  # Several clients refuse a schema with an `anyOf` at its top.
            properties["place"], required = _PLACE, [each for each in required if each not in ("x_m", "y_m")]
        is_harmless = not subtree.moves and subtree.name not in self._catalogue.own
        return Tool(
            name=name,
            description=f"{subtree.description} Cost: {self._catalogue.base_cost(subtree):g}.",
            input_schema=_arguments(properties, required),
            annotations=_READS if name == "report_status" else _acts(destructive=not is_harmless),
        )


def _arguments(properties: dict[str, Any], required: list[str]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {"hypothesis": _HYPOTHESIS, **properties},
        "required": sorted({*required, "hypothesis"}),
        "additionalProperties": False,
    }


def _params(subtree: Subtree, given: dict[str, Any]) -> dict[str, Any]:
    if subtree.takes_a_place and given.get("place") == "":  # Some clients fill in every argument.
        del given["place"]
    parameters = {each.name: each for each in subtree.parameters_for(given)}
    if "place" in parameters and subtree.takes_a_place and given.keys() & {"x_m", "y_m"}:
        raise InputError("Give either place, or x_m and y_m")
    typed = {
        name: _value(parameters[name], value) if name in parameters else value
        for name, value in given.items()
        if name != "hypothesis" or name in parameters
    }
    return {name: parameters[name].repair(value) for name, value in subtree.checked(typed).items()}


def _plan(given: dict[str, Any], catalogue: Catalogue, places: Places) -> str:
    if not isinstance(text := given.get("plan"), str) or given.keys() - {"plan", "hypothesis"}:
        raise InputError("run_plan takes plan, which is one text, and hypothesis")
    text = inner if isinstance(inner := _from_json(text), str) else text
    try:
        compile_plan(plan := parse_plan(text), catalogue, places)
    except PlanError as error:
        raise InputError(f"Bad plan: {error}") from None
    if not (catalogue.takes_plans or plan.is_one_step):
        raise InputError("This goal takes one step at a time")
    return text
