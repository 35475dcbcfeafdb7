"""One finding of `doctor`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    name: str
    verdict: Literal["ok", "warn", "miss"]
    """`warn` is something optional that is off. `miss` is something that will not work."""
    detail: str
    remedy: str = ""
