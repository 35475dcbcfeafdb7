"""The config of an embedded rover that starts where another rover was measured to be."""

import math
from collections.abc import Mapping
from typing import Any

from curiosity_bt.config.schema import Config


def start_at(state: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of `sim` for a state as the Trace holds it."""
    return {
        "start_x_m": state["x"],
        "start_y_m": state["y"],
        "start_yaw_rad": state["yaw"],
        "start_pan_rad": state["pan"],
        "start_mast": state["mast"] if state["mast"] in ("stowed", "deployed") else "halfway",
        "start_arm": state["arm"] if state.get("arm") in ("open", "stowed") else "between",
    }


def config_at(
    config: Config, state: Mapping[str, Any], signals: Mapping[str, float | None], **sim: Any
) -> Config:
    """A signal that is None stays stale. `sim` holds further settings."""
    models = {
        name: model.model_copy(update={"start": math.nan if signals[name] is None else signals[name]})
        for name, model in config.robot.signals.items()
        if name in signals
    }
    robot = config.robot.model_copy(update={"signals": {**config.robot.signals, **models}})
    return config.model_copy(
        update={"robot": robot, "sim": config.sim.model_copy(update={**start_at(state), **sim})}
    )
