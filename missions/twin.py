"""The config of an embedded rover that starts where another rover was measured to be."""

import math
from collections.abc import Mapping
from typing import Any

from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.robot import ARM
from curiosity_bt.tracing.payloads import poses_in


def start_at(state: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of `sim` for a state as the Trace holds it."""
    return {
        "start_x_m": state["x"],
        "start_y_m": state["y"],
        "start_yaw_rad": state["yaw"],
        "start_pan_rad": state["pan"],
        "start_mast": state["mast"] if state["mast"] in ("stowed", "deployed") else "halfway",
        "start_arm": poses_in(state).get(ARM, "between").replace("unknown", "between"),
    }


def with_parts_at(config: Config, state: Mapping[str, Any]) -> Config:
    parts, poses = dict(config.robot.parts), poses_in(state)
    for name in parts.keys() & poses.keys() - {ARM}:
        start = poses[name] if poses[name] in parts[name].poses else "between"
        parts[name] = parts[name].model_copy(update={"start": start})
    return config.model_copy(update={"robot": config.robot.model_copy(update={"parts": parts})})


def config_at(
    config: Config, state: Mapping[str, Any], signals: Mapping[str, float | None], **sim: Any
) -> Config:
    """A signal that is None stays stale. `sim` holds further settings."""
    models = {
        name: model.model_copy(update={"start": math.nan if signals[name] is None else signals[name]})
        for name, model in config.robot.signals.items()
        if name in signals
    }
    config = with_parts_at(config, state)
    robot = config.robot.model_copy(update={"signals": {**config.robot.signals, **models}})
    return config.model_copy(
        update={"robot": robot, "sim": config.sim.model_copy(update={**start_at(state), **sim})}
    )
