"""Settings that an earlier release stored, as today's schema reads them."""

from collections.abc import Mapping
from typing import Any

REMOVED: dict[tuple[str, ...], str] = {
    ("safety", "revision"): "is gone, since every mission now runs the present safety logic. Remove it.",
}
"""What to tell a user who sets one of these keys."""

_THEN = 'Beside "choice", "then" may list further choices. They run in order, until one fails or is refused.'
_IN_THE_ROLE = {
    "Each turn you choose one subtree": "Each turn you {turn}",
    '"choice": {"subtree": its name, then each of its parameters}': "{answer}",
}
_FIRST_FILES = ("thresholds", "topics", "tool_costs", "prompts", "rules", "beliefs", "llm")
# To replay a run of the first release, the second switched its own additions off, and recorded these values.
_SWITCHED_OFF: dict[str, dict[str, Any]] = {
    "safety": {"slowest_clock_rate": 1.0, "jump_m": 1e9},
    "agent": {"max_steps": 1},
    "prompts": {
        "goal_checked": "Meet the checks.",
        "search": None,
        "plans": "Choose one subtree.",
        "checks": None,
    },
}


def recorded_config(values: Mapping[str, Any]) -> dict[str, Any]:
    """The config in a run's START."""
    config = dict(values)
    if _holds(config, "safety", "revision", 1) or _holds(config, "prompts", "plans", "Choose one subtree."):
        for section, keys in _SWITCHED_OFF.items():
            for key, value in keys.items():
                config = _without(config, section, key, value)
    # The first release had no `robot`. Its camera looked straight along the pan, and it had no arm.
    config.setdefault("robot", {"mast_yaw_rad": 0.0, "parts": {"arm": {"enabled": False}}})
    if isinstance(robot := config["robot"], dict) and isinstance(base := robot.get("base", {}), dict):
        config["robot"] = {**robot, "base": {"radius_m": 0.0, **base}}  # Its robot had no footprint.
    return _without(_without_old_prompts(config), "safety", "revision", 1, 2)


def file_config(values: Mapping[str, Any]) -> dict[str, Any]:
    """A user's file. A copied thresholds.yaml holds the revision that is now the only one."""
    return _without(_without_old_prompts(values), "safety", "revision", 2, "2")


def is_old_scenario(stem: str, values: Mapping[str, Any]) -> bool:
    """Whether a file with a `scenario` section dates from before a config file took this name."""
    return stem not in _FIRST_FILES and not values.keys() & {stem, "robot", "guards"}


def _without_old_prompts(config: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of an old default would ask for the form of reply that plans have replaced."""
    config = _without(config, "prompts", "plans", _THEN)
    if isinstance(prompts := config.get("prompts"), dict) and isinstance(role := prompts.get("role"), str):
        for old, new in _IN_THE_ROLE.items():
            role = role.replace(old, new)
        config["prompts"] = {**prompts, "role": role}
    return config


def _holds(config: Mapping[str, Any], section: str, key: str, *values: Any) -> bool:
    return isinstance(held := config.get(section), dict) and key in held and held[key] in values


def _without(config: Mapping[str, Any], section: str, key: str, *values: Any) -> dict[str, Any]:
    """Drops a key if it holds one of the values."""
    if not _holds(config, section, key, *values):
        return dict(config)
    return {**config, section: {name: value for name, value in config[section].items() if name != key}}
