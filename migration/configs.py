"""Settings that an earlier release stored, as today's schema reads them."""

from collections.abc import Mapping
from typing import Any


def recorded_config(values: Mapping[str, Any]) -> dict[str, Any]:
    """The config in a run's START."""
    config = dict(values)
    if isinstance(safety := config.get("safety"), dict):
        config["safety"] = {key: value for key, value in safety.items() if key != "revision"}
    # The first release had no `robot`. Its camera looked straight along the pan, and it had no arm.
    config.setdefault("robot", {"mast_yaw_rad": 0.0, "parts": {"arm": {"enabled": False}}})
    return config
