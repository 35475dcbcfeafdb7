"""The schema of skills.yaml."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field, model_validator

from curiosity_bt.config.schema.fields import Number, Section, Words


class SkillParameter(Section):
    """A number within bounds, one of some words, the name of a place, or free text."""

    type: Literal["number", "place", "text"] = "number"
    minimum: Number | None = Field(None, validation_alias=AliasChoices("minimum", "min"))
    maximum: Number | None = Field(None, validation_alias=AliasChoices("maximum", "max"))
    words: tuple[Words, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_its_short_form(cls, given: Any) -> Any:
        if isinstance(given, list):
            return {"words": given}
        return {"type": given} if isinstance(given, str) else {} if given is None else given

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "SkillParameter":
        has_bounds = self.minimum is not None or self.maximum is not None
        if has_bounds + bool(self.words) + (self.type != "number") > 1:
            raise ValueError("must have only one of bounds, words and a type")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError("minimum is more than maximum")
        return self


class Skill(Section):
    description: Annotated[Words, Field(max_length=500)]
    parameters: Annotated[dict[str, SkillParameter], Field(max_length=20, default_factory=dict)]
    plan: Words


Skills = Annotated[dict[str, Skill], Field(max_length=200)]
