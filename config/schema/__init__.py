"""The one validated tree of settings. The defaults, with their meanings, stand in the YAML files."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from pydantic import Field, PrivateAttr

from curiosity_bt.config.schema.agent import Agent
from curiosity_bt.config.schema.fields import (
    Fraction,
    NonNegative,
    Positive,
    Section,
    Words,
)
from curiosity_bt.config.schema.guards import GuardRule, contradictions
from curiosity_bt.config.schema.llm import Llm
from curiosity_bt.config.schema.places import DeclaredPlaces, misplaced
from curiosity_bt.config.schema.quality import Quality
from curiosity_bt.config.schema.robot import Robot, Signal, command_name
from curiosity_bt.config.schema.safety import Safety
from curiosity_bt.config.schema.skills import Skills
from curiosity_bt.config.schema.topics import Ros, Topics
from curiosity_bt.config.schema.wording import BeliefSignals, Goals, Prompts
from curiosity_bt.config.schema.world import LightModel, Scenario, Sim

MAX_COST = 1_000_000
Cost = Annotated[NonNegative, Field(le=MAX_COST)]
Key = tuple[str, ...]
Sources = Sequence[tuple[Key, str]]
"""Each key that a layer set, and that layer's name, in the order laid."""


def source_of(key: Key, sources: Sources) -> str:
    """The last layer that set this key, something inside it, or something around it."""
    for changed, source in reversed(sources):
        if changed[: len(key)] == key[: len(changed)]:
            return source
    return "the defaults"


class Limits(Section):
    radius_m: Positive


class Tree(Section):
    rate_hz: Annotated[Positive, Field(ge=5, le=100)]
    mast_timeout_s: Positive
    sweep_timeout_s: Positive
    capture_timeout_s: Positive
    stall_timeout_s: Positive
    subtree_timeout_s: Positive
    sweep_step_rad: Positive
    turn_check_m: Positive


class CampaignLimits(Section):
    min_format_success_rate: Fraction
    max_missing_thought_rate: Fraction
    max_mean_retries: NonNegative


class Config(Section):
    """Every setting, merged from the defaults, a config folder, a scenario and `--set`."""

    light_model: LightModel
    quality: Quality
    agent: Agent
    limits: Limits
    robot: Robot
    guards: Annotated[dict[Annotated[Words, Field(max_length=60)], GuardRule], Field(max_length=100)]
    places: DeclaredPlaces
    skills: Skills
    safety: Safety
    tree: Tree
    sim: Sim
    scenario: Scenario
    campaign: CampaignLimits
    llm: Llm
    tool_costs: dict[str, Cost]
    travel_cost_per_m: Cost
    topics: Topics
    ros: Ros
    prompts: Prompts
    goals: Goals
    rules: dict[str, Words | None]
    belief: BeliefSignals

    _sources: Sources = PrivateAttr(())

    def source_of(self, dotted: str) -> str:
        """The file, or other layer, that set a key."""
        return source_of(tuple(dotted.split(".")), self._sources)

    @property
    def guarded_signals(self) -> dict[str, Signal]:
        return {rule.signal: self.robot.signals[rule.signal] for rule in self.guards.values() if rule.signal}

    def service_of(self, command: str) -> str:
        """The robot's own service for a command."""
        for name, part in self.robot.fitted.items():
            for pose, service in part.commands.items():
                if command == command_name(name, pose):
                    return service
        return str(getattr(self.topics, command))

    def mistakes(self) -> Iterator[tuple[str, str]]:
        """The keys whose values do not suit those of other sections, and why."""
        yield from ((f"guards.{name}", why) for name, why in contradictions(self.guards, self.robot))
        yield from ((f"places.{name}", why) for name, why in misplaced(self.places, self.guards, self.robot))
        base, safety = self.robot.base, self.safety
        yield from ((f"robot.parts.{name}", why) for name, why in self.robot.clashes())
        if (
            self.robot.kind.takes_velocity
            and max(base.speed_mps, base.turn_rate_radps) > safety.max_speed_mps
        ):
            yield "robot.base", "is faster than safety.max_speed_mps, so its motion would count as a jump."
        if (
            self.robot.kind.takes_velocity
            and min(base.speed_mps, base.turn_rate_radps * base.track_m / 2) <= 1.5 * safety.still_speed_mps
        ):
            yield (
                "robot.base",
                "its wheels would be too slow to count as moving. Lower safety.still_speed_mps.",
            )

    def placeholders(self) -> dict[str, str]:
        """What a rule or prompt may name in braces. The light model is never among them."""
        values = {
            "score_threshold": self.quality.score_threshold,
            "max_decisions": self.agent.max_decisions,
            "turn": "choose one subtree",
            "answer": '"choice": {"subtree": its name, then each of its parameters}',
            "max_retries": self.agent.max_retries,
            "radius_m": self.limits.radius_m,
            "travel_cost_per_m": self.travel_cost_per_m,
            "feedback": "scores, and the latest pictures" if self.llm.images else "scores, not pictures",
        }
        return {name: str(value).removesuffix(".0") for name, value in values.items()}
