"""The schema of `llm`: how the model is asked. Its defaults stand in llm.yaml.sample."""

import json
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    TypeAdapter,
    ValidationError,
    field_serializer,
    field_validator,
)

from curiosity_bt.config.schema.extra_body import recordable
from curiosity_bt.config.schema.fields import Count, Fraction, NonNegative, Positive, Section, Whole, Words

MOST_RETRIES = 10
SAMPLING = ("temperature", "top_p", "seed", "reasoning_effort")
"""Settings that are sent under their own names, and only when they are set."""

# Fields of the request that `extra_body` must not hold, and what to do instead.
_RESERVED = {
    "messages": "write prompts.yaml",
    "stream": "a reply is always read whole",
    **dict.fromkeys(("max_tokens", "max_completion_tokens"), "set llm.choice_tokens"),
    **{name: f"set llm.{name}" for name in ("model", "response_format", *SAMPLING)},
}


def _auto_or(number: Any, allowed: str) -> BeforeValidator:
    """A plain union would report a wrong value twice, once for each of its sides."""
    adapter = TypeAdapter(number)

    def validate(value: Any) -> Any:
        try:
            return value if value == "auto" else adapter.validate_python(value)
        except ValidationError as error:
            cause = error.errors()[0].get("ctx", {}).get("error")
            raise ValueError(cause or f"must be auto, or a whole number {allowed}") from None

    return BeforeValidator(validate)


TokenLimit = Annotated[int | Literal["auto"], _auto_or(Count, "of 1 or more")]
Retries = Annotated[
    int | Literal["auto"], _auto_or(Annotated[Whole, Field(le=MOST_RETRIES)], f"from 0 to {MOST_RETRIES}")
]
Dollars = Annotated[NonNegative, Field(le=1_000_000)]


class Price(Section):
    """US dollars for a million tokens."""

    prompt: Dollars
    completion: Dollars
    cached: Dollars | None = None


class Llm(Section):
    model: Words
    timeout_s: Positive
    deadline_s: Positive
    max_retries: Retries
    response_format: Literal["auto", "json_schema", "json_object", "none"]
    token_limit_field: Literal["auto", "max_completion_tokens", "max_tokens"]
    system_role: Literal["auto", "system", "user"]
    choice_tokens: TokenLimit
    thought_tokens: TokenLimit
    token_budget: Count | None
    images: Annotated[Whole, Field(le=10)]
    temperature: Annotated[NonNegative, Field(le=2)] | None
    top_p: Fraction | None
    seed: Whole | None
    reasoning_effort: Words | None
    extra_body: dict[str, JsonValue] = Field(repr=False)
    prices: dict[str, Price]

    @field_validator("extra_body")
    @classmethod
    def _adds_to_the_request(cls, fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in fields:
            if name in _RESERVED:
                raise ValueError(f"must not hold '{name}': {_RESERVED[name]}")
        json.dumps(fields, allow_nan=False)
        return fields

    @field_serializer("extra_body", when_used="json")
    def _without_credentials(self, fields: dict[str, JsonValue]) -> JsonValue:
        """Every record of the settings is made from their JSON."""
        return recordable(fields)
