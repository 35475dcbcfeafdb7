"""The one validated tree of settings. The defaults, with their meanings, stand in the YAML files."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field, PrivateAttr, model_validator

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
from curiosity_bt.config.schema.llm import Llm
from curiosity_bt.config.schema.topics import Ros, Topics
from curiosity_bt.config.schema.wording import BeliefSignals, Goals, Prompts
from curiosity_bt.config.schema.world import LightModel, Scenario, Sim

CatalogueName = Literal["standard", "primitive", "full"]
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


class Agent(Section):
    max_decisions: Count
    max_steps: Annotated[Count, Field(le=50)] | None
    catalogue: CatalogueName
    passes: Annotated[Count, Field(le=2)]
    memory: Annotated[Count, Field(le=100)]
    max_retries: Annotated[Whole, Field(le=3)]
    banned_phrases: tuple[Words, ...]
    stand_ins: dict[str, Words]
    modules: tuple[Words, ...]


class Limits(Section):
    radius_m: Positive


class Robot(Section):
    mast_yaw_rad: Number

    def bearing_rad(self, yaw_rad: float, pan_rad: float) -> float:
        """Where the camera points, in the world's frame."""
        return yaw_rad + self.mast_yaw_rad + pan_rad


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

    def placeholders(self) -> dict[str, str]:
        """What a rule or prompt may name in braces. The light model is never among them."""
        values = {
            "score_threshold": self.quality.score_threshold,
            "max_decisions": self.agent.max_decisions,
            "max_retries": self.agent.max_retries,
            "radius_m": self.limits.radius_m,
            "travel_cost_per_m": self.travel_cost_per_m,
        }
        return {name: str(value).removesuffix(".0") for name, value in values.items()}
