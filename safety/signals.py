"""Turns the raw readings of `robot.signals` into values that can be trusted, or says why there is none."""

import math
from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.vocabulary import Instant, SignalReading

_ROUNDING = 1.001  # A full battery may be a little more than full.
_THREE_DIGITS = (Context(prec=3, rounding=ROUND_FLOOR), Context(prec=3, rounding=ROUND_CEILING))


class Signals:
    """After `update`, its three mappings are those of a `RoverState`. They are replaced, never changed."""

    def __init__(self, config: Config) -> None:
        self._signals = config.robot.signals
        self._bounds: dict[str, list[tuple[float, float]]] = {}
        for rule in config.guards.values():
            if rule.signal:
                self._bounds.setdefault(rule.signal, []).append(rule.bounds)
        self.values: Mapping[str, float | None] = {}
        self.guarded: Mapping[str, float | None] = {}
        self.faults: Mapping[str, str] = {}

    def update(self, readings: Mapping[str, SignalReading], now: Instant) -> None:
        values: dict[str, float | None] = {}
        faults = {}
        for name, signal in self._signals.items():
            reading, values[name] = readings.get(name), None
            if reading is None:
                faults[name] = f"missing: nothing has come on {signal.topic}"
            elif now.since(reading.received) > signal.max_age_s:
                faults[name] = f"stale: older than {signal.max_age_s:g} s (robot.signals.{name}.max_age_s)"
            elif not math.isfinite(value := reading.value * signal.scale):
                faults[name] = f"unknown: {signal.topic} sends {reading.value}"
            elif (
                signal.is_fraction and not 0 <= value <= _ROUNDING and (why := self._impossible(name, value))
            ):
                faults[name] = why
            else:
                values[name] = value
        if values != self.values:
            self.guarded = {name: _shown(values[name], bounds) for name, bounds in self._bounds.items()}
        self.values, self.faults = values, faults

    def _impossible(self, name: str, value: float) -> str | None:
        """Guards whose bounds are all above 1 count in per cent."""
        bounds = [each for pair in self._bounds.get(name, ()) for each in pair if 0 < each < math.inf]
        full = 100 if bounds and min(bounds) > 1 else 1
        if 0 <= value <= full * _ROUNDING:
            return None
        return (
            f"impossible: {value:g} is not from 0 to {full}. "
            f"If the robot sends 0 to 100, set robot.signals.{name}.scale to {full / 100:g}"
        )


def _shown(value: float | None, bounds: Sequence[tuple[float, float]]) -> float | None:
    """Rounds a value so that it keeps its side of each bound, even where it is shown with three digits."""
    if value is None:
        return None

    def keeps_its_side(rounded: float) -> bool:
        short = float(f"{rounded:.3g}")
        return all(
            (low <= value <= high) == (low <= rounded <= high) == (low <= short <= high)
            for low, high in bounds
        )

    if keeps_its_side(rounded := round(value, 4)):
        return rounded
    return next(filter(keeps_its_side, (float(each.create_decimal(value)) for each in _THREE_DIGITS)), value)
