"""What makes missions alike or unlike, as flat mappings from a name to a value."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from curiosity_bt.common.own_code import fingerprint
from curiosity_bt.config.loader.draft import Change
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.quality import SCORERS

Facts = dict[str, Any]
_PATIENCE = ("llm.timeout_s", "llm.deadline_s", "llm.max_retries")
# These change no mission that ends by itself. Own code counts by its content, and not by its path.
_NO_MATTER = (
    *_PATIENCE,
    "llm.prices",
    "campaign",
    "topics",
    "ros",
    "belief",
    "scenario.description",
    "agent.modules",
)
_LONGEST_VALUE = 120


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:12]


def of_config(config: Config) -> Facts:
    """Its settings, and the code that they name."""
    facts = of_values(config.model_dump(mode="json"))
    if config.quality.scorer not in SCORERS:
        facts["quality.scorer"] = config.quality.scorer.rpartition(":")[2]
    codes: Facts = {}
    for module in modules_of(config):
        name = f"the module {Path(module).name}"
        codes[name] = codes.get(name, "") + fingerprint(module)
    return {**facts, **codes}


def modules_of(config: Config) -> list[str]:
    scorer = config.quality.scorer
    return [*config.agent.modules, *([] if scorer in SCORERS else [scorer.rpartition(":")[0]])]


def of_changes(changes: Iterable[Change]) -> Facts:
    return {key: value for each in changes for key, value in of_values(each.value, each.key or "").items()}


def of_values(values: Any, key: str = "") -> Facts:
    if key in _NO_MATTER or key.startswith(tuple(f"{each}." for each in _NO_MATTER)):
        return {}
    if not isinstance(values, Mapping):
        return {key: values}
    return {
        name: value
        for part, each in values.items()
        for name, value in of_values(each, f"{key}.{part}".lstrip(".")).items()
    }


def differing(facts: Mapping[str, Any], others: Mapping[str, Any]) -> Facts:
    return {name: value for name, value in facts.items() if name not in others or others[name] != value}


def shown(facts: Mapping[str, Any]) -> dict[str, str]:
    """As short texts. One that is cut ends with a digest, so that it still differs from others."""
    texts = {
        name: each if isinstance(each, str) else json.dumps(each, ensure_ascii=False, default=str)
        for name, each in facts.items()
    }
    return {
        name: text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}... ({digest(text)[:6]})"
        for name, text in texts.items()
    }
