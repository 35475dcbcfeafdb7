"""The states that `verify` starts from: those of the robot, and one for each declared guard."""

import itertools
import math
from typing import Any

from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.guards import GuardRule, world_of
from curiosity_bt.config.schema.robot import ARM, Robot

_OF_CURIOSITY: dict[str, dict[str, Any]] = {
    "mast deployed": {"start_mast": "deployed"},
    "mast stowed": {"start_mast": "stowed"},
    "mast halfway": {"start_mast": "halfway"},
    "mast stowed and rolling": {"start_mast": "stowed", "start_rolling": True},
}
_OF_A_BASE: dict[str, dict[str, Any]] = {"standing": {}, "rolling": {"start_rolling": True}}
_BEFORE_THE_EDGE_M = 0.85  # The checked drive of 1 m would pass it.
_MOST_EDGES = 16


def robot_starts(config: Config) -> list[str]:
    return list(_OF_CURIOSITY if config.robot.has_mast else _OF_A_BASE)


def guard_starts(config: Config) -> list[str]:
    return [f"against {name}" for name in config.guards]


def config_at(start: str, config: Config, **more: Any) -> Config:
    """The config of an embedded rover in that state. A guard's start suits the guards on other parts."""
    sim: dict[str, Any] = {"start_rolling": False}
    poses = {rule.part: rule.pose for rule in config.guards.values() if rule.part and rule.part != "mast"}
    signals = dict(config.robot.signals)
    if start in guard_starts(config):
        rule = config.guards[name := start.removeprefix("against ")]
        if config.robot.has_mast:
            sim["start_mast"] = "stowed" if "drive" in rule.actions else "deployed"
        if rule.zone:
            sim.update(_facing_the_edge(name, config.guards, config.robot))
        if rule.part:
            poses[rule.part] = next(pose for pose in config.robot.part_poses[rule.part] if pose != rule.pose)
        if rule.signal:
            value = rule.bounds[0] - 0.01 if rule.at_least is not None else rule.bounds[1] + 0.01
            signals[rule.signal] = signals[rule.signal].model_copy(update={"start": value})
    else:
        sim.update({**_OF_CURIOSITY, **_OF_A_BASE}[start])
    sim.update((f"start_{name}", poses.pop(name)) for name in ("mast", ARM) if name in poses)
    parts = {
        name: part.model_copy(update={"start": poses.get(name, part.start)})
        for name, part in config.robot.parts.items()
    }
    robot = config.robot.model_copy(update={"signals": signals, "parts": parts})
    return config.model_copy(update={"sim": config.sim.model_copy(update={**sim, **more}), "robot": robot})


def _facing_the_edge(name: str, guards: dict[str, GuardRule], robot: Robot) -> dict[str, float]:
    """A pose just before a zone's edge, on the allowed side, where the other zones leave the most room."""
    world, zone = world_of(guards, robot), guards[name].zone
    assert world is not None and zone is not None
    edges = [(a, b) for a, b in itertools.pairwise((*zone.corners, zone.corners[0])) if a != b]
    back_m, poses = robot.base.radius_m + _BEFORE_THE_EDGE_M, []
    for ((x1, y1), (x2, y2)), side in itertools.product(edges[:: 1 + len(edges) // _MOST_EDGES], (1, -1)):
        yaw_rad = math.atan2(y2 - y1, x2 - x1) + side * math.pi / 2
        x_m, y_m = (x1 + x2) / 2 - back_m * math.cos(yaw_rad), (y1 + y2) / 2 - back_m * math.sin(yaw_rad)
        others_m = (each.clearance_m(x_m, y_m) for other, each in world.zones.items() if other != name)
        poses.append(
            (world.zones[name].clearance_m(x_m, y_m) > 0, min(others_m, default=0), x_m, y_m, yaw_rad)
        )
    return dict(zip(("start_x_m", "start_y_m", "start_yaw_rad"), max(poses)[2:], strict=True))
