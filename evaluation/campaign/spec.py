"""What a campaign is asked to run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.registry import Named
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource

Keep = Literal["failed", "all", "none"]


@dataclass(frozen=True)
class Variant:
    """Named settings, which lie over all others."""

    name: str
    folders: tuple[Path, ...] = ()
    assignments: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class CampaignSpec:
    source: ConfigSource = field(default_factory=ConfigSource)
    endpoint: Endpoint = field(default_factory=Endpoint)
    scenarios: Sequence[str] = ()
    """Names, patterns such as `fault_*`, or files. None is every shipped survey without faults."""
    catalogues: Sequence[str] = ()
    planners: Sequence[Named] = ()
    models: Sequence[str] = ()
    variants: Sequence[Variant] = ()
    seeds: range = range(10)
    goal: str | None = None
    kind: str | None = None
    require: Sequence[str] = ()
    keep: Keep = "failed"


def parse_variants(texts: Sequence[str]) -> list[Variant]:
    """Reads `NAME`, `NAME=DIR` and `NAME:KEY=VALUE`. Those with one name add up."""
    variants: dict[str, Variant] = {}
    for text in texts:
        if not (found := re.fullmatch(r"([^:=]{1,60})(?:([:=])(.+))?", text.strip(), re.DOTALL)):
            raise InputError(
                f"--variant {text:.80}: write NAME=DIR or NAME:KEY=VALUE, or only NAME for no change."
            )
        name, sign, rest = found[1].strip(), found[2], found[3]
        variant = variants.get(name, Variant(name))
        if sign == "=":
            if not (folder := Path(rest).expanduser()).is_dir():
                raise InputError(
                    f"--variant {text:.200}: there is no folder '{rest:.200}'. "
                    "To set a key, write NAME:KEY=VALUE."
                )
            variant = replace(variant, folders=(*variant.folders, folder))
        elif sign == ":":
            variant = replace(variant, assignments=(*variant.assignments, rest))
        if repeated := repeated_keys(variant.assignments):
            raise InputError(
                f"--variant {name}: sets {repeated[0]} twice. Give each value a variant of its own."
            )
        variants[name] = variant
    return list(variants.values())


def repeated_keys(assignments: Sequence[str]) -> list[str]:
    keys = [each.partition("=")[0].strip() for each in assignments]
    return [key for key in dict.fromkeys(keys) if keys.count(key) > 1]
