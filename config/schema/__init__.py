"""The one validated tree of settings. The defaults, with their meanings, stand in the YAML files."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field, PrivateAttr, field_validator, model_validator

from curiosity_bt.config.schema.fields import (
    Count,
    Fraction,
    NonNegative,
    Number,
    Positive,
    Section,
    Whole,
    Words,
)
from curiosity_bt.config.schema.guards import GuardRule, contradictions
from curiosity_bt.config.schema.llm import Llm
from curiosity_bt.config.schema.robot import Robot, Signal
from curiosity_bt.config.schema.topics import Ros, Topics
from curiosity_bt.config.schema.wording import BeliefSignals, Goals, Prompts
from curiosity_bt.config.schema.world import LightModel, Scenario, Sim

CatalogueName = Literal["standard", "primitive", "full"]
SCORERS = ("position", "image")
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


class Quality(Section):
    score_threshold: Fraction
    scorer: Words

    @field_validator("scorer")
    @classmethod
    def _is_known_or_names_a_function(cls, scorer: str) -> str:
        if scorer not in SCORERS and not re.fullmatch(r".+:\w+", scorer):
            raise ValueError("must be position, image, or your own function as FILE.py:NAME")
        return scorer


class Agent(Section):
    max_decisions: Count
    max_steps: Annotated[Count, Field(le=50)] | None
    catalogue: CatalogueName
    passes: Annotated[Count, Field(le=2)]
    memory: Annotated[Count, Field(le=100)]
    max_retries: Annotated[Whole, Field(le=3)]
    banned_phrases: tuple[Words, ...]
    stand_ins: dict[str, Words]
    include: tuple[Words, ...]
    exclude: tuple[Words, ...]
    modules: tuple[Words, ...]


class Limits(Section):
    radius_m: Positive


class Safety(Section):
    still_speed_mps: Annotated[Positive, Field(le=0.2)]  # A turn, at 0.24 m/s, must count as moving.
    dwell_s: Annotated[Positive, Field(le=2)]
    joint_tolerance_rad: Annotated[Positive, Field(le=0.2)]
    state_max_age_s: Positive
    silence_s: Positive
    state_wait_s: Positive
    command_timeout_s: Positive
    reply_timeout_s: Positive
    unanswered_s: Positive
    stop_repeat_s: Positive
    stop_deadline_s: Positive
    slowest_clock_rate: Annotated[Positive, Field(le=1)]
    jump_m: Positive
    max_speed_mps: Annotated[Positive, Field(ge=0.5)]  # A drive, at 0.49 m/s, must not count as a jump.
    stop_margin_m: Annotated[Number, Field(ge=0.1, le=100)]
    revision: Annotated[Count, Field(le=2)]

    @property
    def is_first_release(self) -> bool:
        """Whether this is the replay of a run that the first release recorded."""
        return self.revision == 1

    @model_validator(mode="after")
    def _a_stop_can_be_confirmed(self) -> "Safety":
        if self.stop_deadline_s <= self.command_timeout_s + self.dwell_s:
            raise ValueError("stop_deadline_s must be longer than command_timeout_s and dwell_s together")
        return self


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
        poses = self.robot.parts.arm.commands
        return {"open_arm": poses["open"], "close_arm": poses["stowed"]}.get(command) or str(
            getattr(self.topics, command)
        )

    def mistakes(self) -> Iterator[tuple[str, str]]:
        """The keys whose values do not suit those of other sections, and why."""
        yield from ((f"guards.{name}", why) for name, why in contradictions(self.guards, self.robot))
        base, safety = self.robot.base, self.safety
        if self.robot.is_differential and self.robot.arm:
            yield "robot.parts.arm", "the diff_drive profile reads no joints, so it cannot have an arm."
        if self.robot.is_differential and max(base.speed_mps, base.turn_rate_radps) > safety.max_speed_mps:
            yield "robot.base", "is faster than safety.max_speed_mps, so its motion would count as a jump."
        if (
            self.robot.is_differential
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
            "max_retries": self.agent.max_retries,
            "radius_m": self.limits.radius_m,
            "travel_cost_per_m": self.travel_cost_per_m,
            "feedback": "scores, and the latest pictures" if self.llm.images else "scores, not pictures",
        }
        return {name: str(value).removesuffix(".0") for name, value in values.items()}
