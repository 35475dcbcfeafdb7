"""The tools that a client is offered, and their arguments."""

import contextlib
import json
import math
from collections.abc import Mapping
from typing import Annotated, Any

from mcp.types import Tool, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from curiosity_bt.agent.llm.rules import filled_rules
from curiosity_bt.agent.planner import Decision
from curiosity_bt.behaviors.checks import checks_for
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import Parameter
from curiosity_bt.trees.subtree import Subtree

_OWN_TOOLS = ("start_mission", "status", "wait_for_step", "abort")
_LONGEST_HYPOTHESIS = 2000
_HYPOTHESIS = {
    "type": "string",
    "description": "Why you choose this: the cause you believe in, and your subgoal.",
}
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
                "the mission. Call start_mission, and then one step at a time. "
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
                description="The measured state and the open mission. It is free, and works during a step.",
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
            *(self._tool(name, subtree) for name, subtree in self._subtrees.items()),
        ]

    def decision(self, tool: str, arguments: Mapping[str, Any]) -> Decision:
        """Nothing is clamped or guessed: a mistake raises `InputError`."""
        subtree = self._subtrees[tool]
        params = {name: value for name, value in arguments.items() if value is not None}
        for each in subtree.parameters:
            if each.name in params or each.is_optional:
                params[each.name] = _value(each, params.get(each.name, ""))
        hypothesis = str(params.get("hypothesis") or "")[:_LONGEST_HYPOTHESIS]
        if all(each.name != "hypothesis" for each in subtree.parameters):
            params.pop("hypothesis", None)
        if objection := subtree.objection(params):
            raise InputError(f"{objection}. Nothing ran.")
        params = {each.name: each.repair(params[each.name]) for each in subtree.parameters}
        return Decision(
            subtree=subtree.name, params=params, hypothesis=hypothesis or "The client gave no reason."
        )

    def _tool(self, name: str, subtree: Subtree) -> Tool:
        properties = {each.name: _schema(each) for each in subtree.parameters}
        required = [each.name for each in subtree.parameters if not each.is_optional]
        is_harmless = not subtree.moves and subtree.name not in self._catalogue.own
        return Tool(
            name=name,
            description=f"{subtree.description} Cost: {self._catalogue.base_cost(subtree):g}.",
            input_schema={
                "type": "object",
                "properties": {"hypothesis": _HYPOTHESIS, **properties},
                "required": sorted({*required, "hypothesis"}),
                "additionalProperties": False,
            },
            annotations=_READS if name == "report_status" else _acts(destructive=not is_harmless),
        )
