"""Whether two groups of missions are the same experiment.

Two questions are kept apart. Missions are *pooled* only if the version and every setting are the same,
which is what a group's key says. A mission is *done* if what the user chose is the same, so that no new
default, text or scenario of a later version pays for it again.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from curiosity_bt.common.own_code import fingerprint
from curiosity_bt.config.loader.draft import Change
from curiosity_bt.config.loader.keys import value_at
from curiosity_bt.config.loader.layers import DRAWN
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.quality import SCORERS
from curiosity_bt.evaluation.campaign.ledger import GroupRecord
from curiosity_bt.migration.campaigns import NOT_RECORDED

Settings = dict[str, Any]
"""By their dotted names. What is no key of the config has a name in words, such as `the server`."""

TIMEOUTS = ("llm.timeout_s", "llm.deadline_s", "llm.max_retries")
# These change no mission. Own code counts by its content, and not by its path.
_NO_MATTER = ("llm.prices", "campaign", "topics", "ros", "belief", "scenario.description", "agent.modules")
_EXTRA_BODY = "llm.extra_body"
_LONGEST_VALUE = 120


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:12]


def slug(text: str) -> str:
    """As it stands in a key, and so in a folder's name."""
    return re.sub(r"[^\w-]", "_", text.encode(errors="replace")[:40].decode(errors="ignore"))


def flat(values: Any, name: str = "") -> Settings:
    if name in _NO_MATTER or name.startswith(tuple(f"{each}." for each in _NO_MATTER)):
        return {}
    if not isinstance(values, Mapping):
        return {name: values}
    parts = (flat(each, f"{name}.{part}".lstrip(".")) for part, each in values.items())
    return {key: value for part in parts for key, value in part.items()}


def settings_of(config: Config) -> Settings:
    """With the code that they name. The JSON of a config holds no credential."""
    settings = flat(config.model_dump(mode="json"))
    settings["quality.scorer"] = config.quality.scorer.rpartition(":")[2]
    for module in modules_of(config):
        name = f"the module {Path(module).name}"
        settings[name] = settings.get(name, "") + fingerprint(module)
    return settings


def undrawn(config: Config) -> Settings:
    """Its settings, less what the seed drew."""
    settings = {name: each for name, each in settings_of(config).items() if name not in config.scenario.vary}
    faults = enumerate(settings["sim.faults"])
    settings["sim.faults"] = [
        each for index, each in faults if config.source_of(f"sim.faults.{index}") != DRAWN
    ]
    return settings


def modules_of(config: Config) -> list[str]:
    scorer = config.quality.scorer
    return [*config.agent.modules, *([] if scorer in SCORERS else [scorer.rpartition(":")[0]])]


def set_by(changes: Iterable[Change], settings: Settings) -> Settings:
    """Those that the changes name. What was typed may hold a credential, so no value comes from there."""
    found: Settings = {}
    for name in (name for each in changes for name in flat(each.value, each.key or "")):
        name = _EXTRA_BODY if name.startswith(_EXTRA_BODY) else name
        found |= {key: value for key, value in settings.items() if f"{key}.".startswith(f"{name}.")}
        if whole := next((key for key in settings if name.startswith(f"{key}.")), None):
            rest = name.removeprefix(f"{whole}.").split(".")  # Such as 0.at_s of sim.faults.
            found[name] = value_at(settings[whole], rest)
        elif name != _EXTRA_BODY and not any(f"{key}.".startswith(f"{name}.") for key in found):
            found[name] = None  # It was taken away.
    return found


def differing(settings: Settings, others: Settings) -> Settings:
    return {name: value for name, value in settings.items() if name not in others or others[name] != value}


def shown(value: Any) -> str:
    """As a short text. One that is cut ends with a digest, so that it still differs from others."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}... ({digest(text)[:6]})"


def has_same_axes(before: GroupRecord, now: GroupRecord) -> bool:
    """A name that is known only from a key has lost its dots and slashes."""
    names = ((before.scenario, now.scenario), (before.model or "", now.model or ""))
    return (before.variant, before.catalogue, before.planner) == (
        now.variant,
        now.catalogue,
        now.planner,
    ) and all(old == new or (not before.goal and old == slug(new)) for old, new in names)


def differences(before: GroupRecord, now: GroupRecord, config: Config) -> list[str]:
    """What the user chose otherwise for `before`, on the same axes. `config` is that of `now`."""

    def is_same(name: str) -> bool:
        old, new = before.settings.get(name), now.settings.get(name)
        if before.version == now.version:
            return bool(old == new)
        texts = [{**each.shared, **each.own}.get(name) for each in (before, now)]
        if _agrees(old, new) or (texts[0] is not None and texts[0] == texts[1]):
            return True
        # A field of a guard or a signal that the schema fills in is a default too.
        written = flat(config.model_dump(mode="json", exclude_unset=True))
        return name in flat(config.model_dump(mode="json")) and name not in written

    names = [
        name for name in {*before.chosen, *now.chosen} if _is_a_setting(name, config) and not is_same(name)
    ]
    files = [each.scenario_file and each.scenario_id for each in (before, now)]
    if before.scenario_id and files[0] != files[1]:
        names.append("the scenario's file")
    return sorted({_EXTRA_BODY if name.startswith(_EXTRA_BODY) else name for name in names})


def _agrees(old: Any, new: Any) -> bool:
    """Across versions, the items of a list may have gained fields, and a credential is no longer told."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(_agrees(old[name], new[name]) for name in old.keys() & new.keys())
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(_agrees, old, new))
    return old in (new, NOT_RECORDED) or (old is not None and str(new).startswith("[hidden"))


def _is_a_setting(name: str, config: Config) -> bool:
    """False for a key that today's schema has dropped."""
    section: Any = config
    for part in () if " " in name else name.split("."):
        if not isinstance(section, BaseModel):
            break
        if part not in type(section).model_fields:
            return False
        section = getattr(section, part)
    return True
