"""`robot.namespace`, which keeps the names of two robots apart."""

from typing import TypeVar

from pydantic import BaseModel

from curiosity_bt.config.schema import Config

MAP = "map"
"""The localiser's frame, which all robots share."""
_Section = TypeVar("_Section", bound=BaseModel)


def in_namespace(config: Config) -> Config:
    """With the namespace before each ROS name that does not hold it yet."""
    robot, topics = config.robot, config.topics
    if not robot.namespace:
        return config

    def own(name: str) -> str:
        name = "/" + name.removeprefix("/")
        return name if f"/{robot.namespace}/" in name else f"/{robot.namespace}{name}"

    names = {key: own(name) for key, name in topics if not key.endswith(("_frame", "_joint", "_joints"))}
    signals = {key: _with(each, topic=own(each.topic)) for key, each in robot.signals.items()}
    parts = {
        key: _with(part, commands={pose: own(name) for pose, name in part.commands.items()})
        for key, part in robot.parts.items()
    }
    base = _with(robot.base, navigate=robot.base.navigate and own(robot.base.navigate))
    robot = _with(robot, base=base, signals=signals, parts=parts)
    return _with(config, robot=robot, topics=_with(topics, **names))


def own_frame(frame: str, namespace: str) -> str:
    """The name of a robot's frame in a TF tree that it shares with others."""
    return f"{namespace}/{frame}" if namespace and frame != MAP and "/" not in frame else frame


def _with(section: _Section, **changes: object) -> _Section:
    return section.model_copy(update=changes)
