"""The tree, the rover's state and the clock over a run, as columns that the page can bisect."""

from collections.abc import Iterable
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Start, tick_of

_STATE_FIELDS = ("x", "y", "yaw", "pan", "mast", "speed", "arm", "signals")


class Series:
    """A value over the ticks. It keeps only the changes."""

    def __init__(self) -> None:
        self.ticks: list[int] = []
        self.values: list[Any] = []

    def set(self, tick: int, value: Any) -> None:
        if not self.values or self.values[-1] != value:
            self.ticks.append(tick)
            self.values.append(value)

    def record(self) -> list[list[Any]]:
        return [self.ticks, self.values]


class History:
    """Agrees with `Snapshot` at every tick, without a pass over the events for each."""

    def __init__(self, events: Iterable[Event]) -> None:
        self.last_tick = 0
        self._clock = Series()
        self._state = {name: Series() for name in (*_STATE_FIELDS, "stale")}
        self._shape = Series()
        self._shapes: dict[tuple[tuple[str, str, int | None, bool], ...], int] = {}
        self._looks: dict[tuple[str, str], int] = {("INVALID", ""): 0}
        self._nodes: list[Series] = []
        for event in events:
            self._add(event)

    def record(self) -> dict[str, Any]:
        """`shape` holds indices into `shapes`, and each of `nodes` into `looks`: a status and a message."""
        return {
            "lastTick": self.last_tick,
            "clock": self._clock.record(),
            "state": {name: series.record() for name, series in self._state.items()},
            "shape": self._shape.record(),
            "shapes": list(self._shapes),
            "nodes": [series.record() for series in self._nodes],
            "looks": list(self._looks),
        }

    def _add(self, event: Event) -> None:
        tick = self.last_tick = max(self.last_tick, event.tick)
        data = tick_of(event)
        self._clock.set(tick, event.ts)
        if state := Start.of(event).state if event.kind == "START" else data.get("state"):
            for name in _STATE_FIELDS:
                self._state[name].set(tick, state.get(name))
            self._state["stale"].set(tick, bool(state.get("stale")))
        looks = {}
        if "shape" in data:
            shape = tuple(
                (node["name"], node["type"], node["parent"], node["watch"]) for node in data["shape"]
            )
            self._shape.set(tick, self._shapes.setdefault(shape, len(self._shapes)))
            self._nodes += [Series() for _ in shape[len(self._nodes) :]]
            looks = dict.fromkeys(range(len(shape)), 0)
        for index, status, feedback in data.get("nodes", ()):
            looks[index] = self._looks.setdefault((status, feedback), len(self._looks))
        for index, look in looks.items():
            self._nodes[index].set(tick, look)
