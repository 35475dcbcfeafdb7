"""What the first release did, as values of the settings that it did not have.

A recorded config is laid over these, so a run replays under the behaviour that it recorded.
"""

import json
from typing import Any

from curiosity_bt.config.schema import Config

FIRST_VERSION = "0.1.0"
FIRST_SCENARIOS = (
    "already_bright",
    "behind",
    "default",
    "far_ahead",
    "mast_stowed",
    "narrow_band",
    "no_light",
    "sweep_only",
)
"""Those of a campaign that named none."""
FIRST_RELEASE: dict[str, dict[str, Any]] = {
    "robot": {"mast_yaw_rad": 0.0, "profile": "curiosity", "parts": {"arm": {"enabled": False}}},
    "safety": {
        "slowest_clock_rate": 1.0,
        "jump_m": 1e9,
        "max_speed_mps": 1.0,
        "stop_margin_m": 0.5,
    },
    "tree": {"turn_check_m": 4.0},
    "sim": {"clock_rate": 1.0, "turn_radius_m": 3.7, "skid_s": 0.0, "coast_s": 0.0, "start_arm": "between"},
    "scenario": {"random_faults": None, "goal": None, "require": []},
    "agent": {"max_steps": 1, "include": [], "exclude": []},
    "prompts": {
        "goal_checked": "Meet the checks.",
        "search": None,
        "plans": "Choose one subtree.",
        "checks": None,
    },
    "llm": {"system_role": "system", "extra_body": {}, "images": 0},
    "light_model": {"patches": []},
    "quality": {"scorer": "position"},
    "topics": {
        **{name: f"/supervisor/{name}" for name in ("pause", "resume", "hint", "decision")},
        "trace_pictures": "/trace/pictures",
    },
}
# Its defaults for the model, where today's are `auto`.
_LLM_DEFAULTS = {
    "max_retries": 2,
    "response_format": "json_schema",
    "token_limit_field": "max_completion_tokens",
    "choice_tokens": 4000,
    "thought_tokens": 2000,
}
# Default texts that have been reworded since: today's words, and the first release's.
_REWORDED = {
    "decisions. The rover must stay within a radius of {radius_m} m round its start.": (
        "decisions, and {radius_m} m from the start."
    ),
    "You get {feedback}.": "You get scores, not pictures.",
}
_LATER_FAULT_KEYS = {"factor", "by_m"}


def later_settings(config: Config) -> dict[str, Any]:
    """The values of the settings that the first release did not have, by their dotted keys."""
    return {
        f"{name}.{key}": getattr(getattr(config, name), key)
        for name, section in FIRST_RELEASE.items()
        for key in section
    } | {"guards": config.guards}


def first_release_assignments() -> tuple[str, ...]:
    """The values above, in the form of `--set`."""
    return tuple(
        f"{name}.{key}={json.dumps(value)}"
        for name, section in FIRST_RELEASE.items()
        for key, value in section.items()
    )


def first_release_json(config: Config, *, exclude: set[str]) -> str:
    """The config as the first release wrote it, less the sections in `exclude`."""
    later: dict[str, Any] = {name: dict.fromkeys(section, True) for name, section in FIRST_RELEASE.items()}
    later["sim"]["faults"] = {"__all__": _LATER_FAULT_KEYS}
    later["llm"]["prices"] = True
    defaults = {key: value for key, value in _LLM_DEFAULTS.items() if getattr(config.llm, key) == "auto"}
    config = config.model_copy(update={"llm": config.llm.model_copy(update=defaults)})
    text = config.model_dump_json(exclude={**later, **dict.fromkeys({"robot", "guards", *exclude}, True)})
    for today, first in _REWORDED.items():
        text = text.replace(today, first)
    return text
