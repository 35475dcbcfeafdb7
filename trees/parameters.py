"""The typed, bounded parameters of a subtree. Pydantic validates their values and makes their schemas."""

import functools
import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema.fields import typed_number
from curiosity_bt.world.places import LONGEST_NAME, START

Params = Mapping[str, Any]


class Call(NamedTuple):
    """A subtree's name, with its parameters."""

    subtree: str
    params: Params


@dataclass(frozen=True)
class Parameter:
    """The base class. By default a parameter is free text."""

    name: str
    is_optional = False
    default: ClassVar[Any] = None
    """What it is if it is optional, and left out. With None, the subtree is not given it at all."""

    @property
    def is_asked_for(self) -> bool:
        """Whether a planner that fills in every parameter, as a schema makes it, should be given this one."""
        return not self.is_optional or self.default is not None

    @property
    def annotation(self) -> Any:
        return str

    @property
    def hint(self) -> str:
        return "text"

    @property
    def samples(self) -> Sequence[Any]:
        """A few valid values, for `verify` to try."""
        return [self.example]

    @property
    def example(self) -> Any:
        return ""

    @functools.cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        return TypeAdapter(self.annotation)

    @property
    def schema(self) -> dict[str, Any]:
        """Without bounds, since Azure rejects them and local servers ignore them."""
        schema = self._adapter.json_schema()
        words = [schema["const"]] if "const" in schema else schema.get("enum")
        return {"type": schema["type"], **({"enum": words} if words else {})}

    def accepts(self, value: object) -> bool:
        try:
            self._adapter.validate_python(value, strict=True)
        except ValidationError:
            return False
        return True

    def parse(self, text: str) -> Any:
        """The value that an operator typed. Raises `ValueError`."""
        return text

    def typed(self, text: str) -> Any:
        """Like `parse`, but raises `InputError`."""
        try:
            return self.parse(text)
        except ValueError as error:
            raise InputError(f"{self.name} must be a number (found '{text:.40}').") from error

    def repair(self, given: Any) -> Any:
        """The valid value that a model meant. Raises `ValueError` where only the model can know that."""
        return given

    def draw(self, dice: random.Random) -> Any:
        return ""


@dataclass(frozen=True)
class Amount(Parameter):
    """A finite number from `minimum` to `maximum`, above 0 unless `minimum` is negative. Name its unit."""

    maximum: float
    minimum: float = 0.0
    takes_zero: bool = field(default=False, kw_only=True)

    @property
    def annotation(self) -> Any:
        return Annotated[float, Field(gt=self._floor, ge=self.minimum, le=self.maximum, allow_inf_nan=False)]

    @property
    def hint(self) -> str:
        return f"{self.minimum:g} to {self.maximum:g}" if self.minimum else f"up to {self.maximum:g}"

    @property
    def samples(self) -> Sequence[float]:
        return [self.minimum or self.example]  # A longer drive only repeats its ticks.

    @property
    def example(self) -> float:
        return max(self.minimum, min(1.0, self.maximum))

    @property
    def _floor(self) -> float:
        return 0.0 if self.minimum >= 0 and not self.takes_zero else -math.inf

    def parse(self, text: str) -> float:
        return float(typed_number(text))

    def repair(self, given: Any) -> float:
        try:
            number = self.parse(given)
        except ValueError:
            number = math.nan
        if not self._floor < number < math.inf:
            raise ValueError(f"must be a finite number {'' if self._floor else 'above 0 '}({self.hint})")
        return float(min(max(number, self.minimum), self.maximum))

    def draw(self, dice: random.Random) -> float:
        drawn = round(dice.uniform(self.minimum, self.maximum), 1)
        return drawn if self.accepts(drawn) else self.maximum


@dataclass(frozen=True)
class Coordinate(Amount):
    """A place along one axis of the world. Chance and `verify` choose places near the origin."""

    maximum: float = 1_000_000
    minimum: float = -1_000_000
    sample: float = 0.0

    @property
    def hint(self) -> str:
        return "number"

    @property
    def samples(self) -> Sequence[float]:
        return [self.sample]

    def draw(self, dice: random.Random) -> float:
        return round(dice.uniform(-10, 10), 1)


@dataclass(frozen=True)
class Heading(Amount):
    """A direction in the world, in degrees. It may be left out."""

    maximum: float = 360
    minimum: float = -360
    is_optional = True

    @property
    def hint(self) -> str:
        return "optional"

    @property
    def samples(self) -> Sequence[float]:
        return [0.0]


@dataclass(frozen=True)
class Option(Parameter):
    """One of a few words."""

    words: tuple[str, ...]

    @property
    def annotation(self) -> Any:
        return Literal[tuple(self.words)]

    @property
    def hint(self) -> str:
        return " or ".join(self.words)

    @property
    def samples(self) -> Sequence[str]:
        return self.words

    @property
    def example(self) -> str:
        return self.words[0]

    def repair(self, given: Any) -> str:
        for word in self.words:
            if word.lower() == str(given).strip().lower():
                return word
        raise ValueError(f"must be {self.hint}")

    def draw(self, dice: random.Random) -> str:
        return dice.choice(self.words)


@dataclass(frozen=True)
class Text(Parameter):
    """Free text. It may be empty or left out, and a step's title does not show it."""

    max_length: int = 2000
    is_optional = True
    default = ""

    @property
    def annotation(self) -> Any:
        return Annotated[str, Field(max_length=self.max_length)]

    def repair(self, given: Any) -> str:
        return "" if given is None else str(given)[: self.max_length]


@dataclass(frozen=True)
class Seconds(Amount):
    """A time to wait. Chance chooses a short one."""

    maximum: float = 3600

    def draw(self, dice: random.Random) -> float:
        return round(dice.uniform(0.1, 5), 1)


@dataclass(frozen=True)
class PlaceName(Parameter):
    """The name of a place that is known."""

    @property
    def hint(self) -> str:
        return "a place"

    @property
    def example(self) -> str:
        return START

    def draw(self, dice: random.Random) -> str:
        return self.example


@dataclass(frozen=True)
class NewPlace(Parameter):
    """The name that a subtree gives to a place. Later steps of its plan may use it."""

    @property
    def annotation(self) -> Any:
        return Annotated[str, Field(pattern=r"\S", max_length=LONGEST_NAME)]

    @property
    def example(self) -> str:
        return "here"

    def draw(self, dice: random.Random) -> str:
        return self.example
