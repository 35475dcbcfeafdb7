"""The numbers on ROS topics that guards and conditions ask about."""

import functools
import importlib
import math
import time
from typing import Any

from rclpy.node import Node

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.ages import Ages
from curiosity_bt.nodes.common.clock import seconds
from curiosity_bt.nodes.common.inbox import Inbox, sensor
from curiosity_bt.rover.vocabulary import Instant, SignalReading


def interface_named(name: str) -> Any:
    """The class for a name such as `std_srvs/srv/Trigger`. Raises `LookupError`."""
    try:
        package, kind, type_ = name.split("/")
        return getattr(importlib.import_module(f"{package}.{kind}"), type_)
    except (ValueError, ImportError, AttributeError):
        raise LookupError(f"the type {name} is not installed, or not written as package/kind/Name") from None


def _signal_type(name: str, config: Config) -> Any:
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


def signal_types(config: Config) -> dict[str, Any]:
    """Of each signal that can be read. Raises `InputError` if a guard names one that cannot."""
    kinds = {}
    for name in config.robot.signals:
        try:
            kinds[name] = _signal_type(name, config)
        except InputError:
            if name in config.guarded_signals:
                raise
    return kinds


def value_in(message: Any, field: str) -> Any:
    return functools.reduce(getattr, field.split("."), message)


class SignalReader:
    def __init__(self, node: Node, config: Config, ages: Ages) -> None:
        self.readings: dict[str, SignalReading] = {}
        self._signals, self._guarded, self._ages = config.robot.signals, config.guarded_signals, ages
        self._node, self._began_s = node, time.monotonic()
        self._inboxes = {
            name: Inbox.on(node, kind, self._signals[name].topic, sensor())
            for name, kind in signal_types(config).items()
        }

    def awaited(self, longest_s: float) -> list[str]:
        """Those that have a publisher, and have not had the time to report. A battery may take 10 s."""
        waited_s = time.monotonic() - self._began_s
        return [
            name
            for name in self._inboxes
            if name not in self.readings
            and waited_s < min(self._signals[name].max_age_s, longest_s)
            and self._node.count_publishers(self._signals[name].topic)
        ]

    def poll(self, now: Instant) -> None:
        for name, inbox in self._inboxes.items():
            if (message := inbox.newest()) is not None:
                signal = self._signals[name]
                stamp_s = seconds(message.header.stamp) if hasattr(message, "header") else 0.0
                # A late one that no guard names holds up no mission.
                limit_s = signal.max_age_s if name in self._guarded else math.inf
                taken = self._ages.date(signal.topic, stamp_s, now, limit_s=limit_s)
                self.readings[name] = SignalReading(float(value_in(message, signal.field)), taken)
