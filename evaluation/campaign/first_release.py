"""Recognises the mixes that the first release began. It recorded nothing of a mix but its key."""

import hashlib
import itertools
import re
from collections.abc import Container, Iterable
from dataclasses import replace

from curiosity_bt.config.schema import Config
from curiosity_bt.evaluation.campaign.ledger import MixRecord
from curiosity_bt.evaluation.campaign.released import FIRST_VERSION, first_release_json, later_settings

FIRST_BEHAVIOUR = {"behaviour": "as in the first release"}
_KEY = re.compile(r"(.*?)-(standard|primitive|full)-(.*)-[0-9a-f]{8}")


def is_first_release(record: MixRecord) -> bool:
    return FIRST_BEHAVIOUR.items() <= record.shared.items()


def axes_in(key: str, models: Iterable[str | None]) -> tuple[str, str, str, str | None]:
    """Its scenario, catalogue, planner and model. A name among `models` gets its dots and slashes back."""
    scenario, catalogue, name = (
        found.groups() if (found := _KEY.fullmatch(key)) else (key, "standard", "unknown")
    )
    if name in ("baseline", "random"):
        return scenario, catalogue, name, None
    return (
        scenario,
        catalogue,
        "llm",
        next((each for each in models if each and _in_a_key(each[:40]) == name), name),
    )


def as_begun(record: MixRecord, config: Config, defaults: Config, keys: Container[str]) -> MixRecord | None:
    """The mix under its old key, if `keys` holds that.

    The key also changed with the locale and the timeouts, so the likely ones are tried.
    """
    if not keys or later_settings(config) != later_settings(defaults):
        return None
    patience = defaults.llm.model_dump(include={"timeout_s", "deadline_s", "max_retries"})
    configs = (config, config.model_copy(update={"llm": config.llm.model_copy(update=patience)}))
    goals = (record.goal, *(config.goals.survey if record.has_default_goal else ()))
    for goal, each in itertools.product(goals, configs):
        settings = first_release_json(each, exclude={"campaign"} if record.model else {"campaign", "llm"})
        digest = hashlib.sha256(f"{FIRST_VERSION} {record.planner} {goal} {settings}".encode()).hexdigest()
        key = _in_a_key(
            f"{record.scenario:.40}-{record.catalogue}-{record.model or record.planner:.40}-{digest:.8}"
        )
        if key in keys:
            return replace(
                record, key=key, goal=goal, shared={**record.shared, **FIRST_BEHAVIOUR}, started=""
            )
    return None


def _in_a_key(text: str) -> str:
    return re.sub(r"[^\w-]", "_", text)
