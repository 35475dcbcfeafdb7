"""The tools that a client is offered, and their arguments."""

from collections.abc import Mapping
from typing import Annotated, Any

from mcp.types import Tool, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from curiosity_bt.agent.llm.rules import filled_rules
from curiosity_bt.agent.planner import Decision
from curiosity_bt.behaviors.checks import checks_for
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.subtree import Subtree

_OWN_TOOLS = ("start_mission", "status", "abort")
_LONGEST_HYPOTHESIS = 2000
_HYPOTHESIS = {
    "type": "string",
    "description": "Why you choose this: the cause you believe in, and your subgoal.",
}
_NOTHING = {"type": "object", "properties": {}}


class MissionArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    goal: Annotated[str, Field(description="In the operator's words.")] = ""
    require: Annotated[list[str], Field(description="Checks that say when the goal is met.")] = []

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "MissionArguments":
        given = {name: value for name, value in arguments.items() if value is not None}
        if isinstance(given.get("require"), str):
            given["require"] = [given["require"]]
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
                "A refusal is a result: read its reason, and choose again.",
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
            Tool(name="start_mission", description=start, input_schema=MissionArguments.model_json_schema()),
            Tool(
                name="status",
                description="The measured state and the open mission. It also works during a step.",
                input_schema=_NOTHING,
                annotations=ToolAnnotations(read_only_hint=True),
            ),
            Tool(
                name="abort",
                description="Stops the rover at once, and ends the mission.",
                input_schema=_NOTHING,
            ),
            *(self._tool(name, subtree) for name, subtree in self._subtrees.items()),
        ]

    def decision(self, tool: str, arguments: Mapping[str, Any]) -> Decision:
        """Nothing is clamped or guessed: a mistake raises `InputError`."""
        if (subtree := self._subtrees.get(tool)) is None:
            raise InputError(
                f"There is no tool '{tool:.80}'. {suggestion(tool, [*_OWN_TOOLS, *self._subtrees])}"
            )
        params = {**{each.name: "" for each in subtree.parameters if each.is_optional}, **arguments}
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
        properties = {each.name: {**each.schema, "description": each.hint} for each in subtree.parameters}
        required = [each.name for each in subtree.parameters if not each.is_optional]
        return Tool(
            name=name,
            description=f"{subtree.description} Cost: {self._catalogue.base_cost(subtree):g}.",
            input_schema={
                "type": "object",
                "properties": {"hypothesis": _HYPOTHESIS, **properties},
                "required": sorted({*required, "hypothesis"}),
            },
        )
