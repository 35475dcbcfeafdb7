"""The typed, bounded parameters of a subtree."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Params = Mapping[str, Any]


@dataclass(frozen=True)
class Amount:
    """A finite number above 0, from `minimum` to `maximum`. Put its unit in its name."""

    name: str
    maximum: float
    minimum: float = 0.0

    @property
    def hint(self) -> str:
        return f"{self.minimum:g} to {self.maximum:g}" if self.minimum else f"up to {self.maximum:g}"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "number"}  # Azure rejects bounds, and local servers ignore them.

    @property
    def example(self) -> float:
        return max(self.minimum, min(1.0, self.maximum))

    def accepts(self, value: object) -> bool:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return False
        return value > 0 and self.minimum <= value <= self.maximum


@dataclass(frozen=True)
class Option:
    """One of a few words."""

    name: str
    words: tuple[str, ...]

    @property
    def hint(self) -> str:
        return " or ".join(self.words)

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.words)}

    @property
    def example(self) -> str:
        return self.words[0]

    def accepts(self, value: object) -> bool:
        return value in self.words


@dataclass(frozen=True)
class Text:
    """Free text, which may be empty."""

    name: str
    max_length: int = 2000

    @property
    def hint(self) -> str:
        return "text"

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "string"}

    @property
    def example(self) -> str:
        return ""

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and len(value) <= self.max_length


Parameter = Amount | Option | Text
