"""The schema of `agent`: what a planner is offered, and its budgets."""

from typing import Annotated, Literal

from pydantic import Field

from curiosity_bt.config.schema.fields import Count, Section, Whole, Words

CatalogueName = Literal["standard", "primitive", "full"]


class Agent(Section):
    max_decisions: Count
    max_steps: Annotated[Count, Field(le=100_000)] | None
    rehearse: bool
    catalogue: CatalogueName
    passes: Annotated[Count, Field(le=2)]
    memory: Annotated[Count, Field(le=100)]
    max_retries: Annotated[Whole, Field(le=3)]
    banned_phrases: tuple[Words, ...]
    stand_ins: dict[str, Words]
    include: tuple[Words, ...]
    exclude: tuple[Words, ...]
    modules: tuple[Words, ...]
