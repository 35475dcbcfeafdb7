"""The numbers on ROS topics that guards bound."""

import functools
import importlib
from typing import Any

from rclpy.node import Node

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.inbox import Inbox, sensor
from curiosity_bt.rover.vocabulary import Instant, SignalReading


def interface_named(name: str) -> Any:
    """The class for a name such as `std_srvs/srv/Trigger`. Raises `LookupError`."""
    try:
        package, kind, type_ = name.split("/")
        return getattr(importlib.import_module(f"{package}.{kind}"), type_)
    except (ValueError, ImportError, AttributeError):
        raise LookupError(f"the type {name} is not installed, or not written as package/kind/Name") from None


def signal_type(name: str, config: Config) -> Any:
    """Raises `InputError` unless the signal's message has a number in its field."""
    signal, key = config.robot.signals[name], f"robot.signals.{name}"
    try:
        kind = interface_named(signal.type)
        float(value_in(kind(), signal.field))
    except (LookupError, AttributeError, TypeError, ValueError) as error:
        cause = (
            error if isinstance(error, LookupError) else f"{signal.type} has no number in '{signal.field}'"
        )
        raise InputError(f"{config.source_of(key)}: {key}: {cause}.") from None
    return kind


def value_in(message: Any, field: str) -> Any:
    return functools.reduce(getattr, field.split("."), message)


class SignalReader:
    def __init__(self, node: Node, config: Config) -> None:
        self.readings: dict[str, SignalReading] = {}
        self._signals = config.guarded_signals
        self._inboxes = {
            name: Inbox.on(node, signal_type(name, config), signal.topic, sensor())
            for name, signal in self._signals.items()
        }

    def poll(self, now: Instant) -> None:
        for name, inbox in self._inboxes.items():
            if (message := inbox.newest()) is not None:
                self.readings[name] = SignalReading(float(value_in(message, self._signals[name].field)), now)
