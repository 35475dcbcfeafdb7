"""The tree, the rover's state and the clock over a run, as changes that the page can bisect."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Start, tick_of

Rows = defaultdict[str, list[Any]]
"""Lists by name. They only grow."""

_STATE_FIELDS = ("x", "y", "yaw", "pan", "mast", "speed", "arm", "parts", "signals", "stale", "jumps")


class History:
    """Agrees with `Snapshot` at every tick.

    A list whose name begins with `@` is a series: a tick and a value, in turn, for each change. `@shape`
    holds indices into `shapes`. `nodes` holds a tick, a node and an index into `looks`, in turn.
    """

    def __init__(self, rows: Rows) -> None:
        self.last_tick = 0
        self._rows = rows
        self._indices: defaultdict[str, dict[Hashable, int]] = defaultdict(dict)
        self._looks: dict[int, int] = {}

    def add(self, event: Event) -> None:
        self.last_tick = max(self.last_tick, event.tick)
        data, looks = tick_of(event), {}
        self._set("@clock", event.ts)
        if state := Start.of(event).state if event.kind == "START" else data.get("state"):
            for name in _STATE_FIELDS:
                self._set(f"@{name}", state.get(name))
        if "shape" in data:
            shape = tuple(
                (node["name"], node["type"], node["parent"], node["watch"]) for node in data["shape"]
            )
            self._set("@shape", self._index("shapes", shape))
            looks = dict.fromkeys(range(len(shape)), self._index("looks", ("INVALID", "")))
        for node, status, feedback in data.get("nodes", ()):
            looks[node] = self._index("looks", (status, feedback))
        for node, look in looks.items():
            if self._looks.get(node) != look:
                self._looks[node] = look
                self._rows["nodes"] += (self.last_tick, node, look)

    def _set(self, name: str, value: Any) -> None:
        if not (series := self._rows[name]) or series[-1] != value:
            series += (self.last_tick, value)

    def _index(self, name: str, item: Hashable) -> int:
        if item not in (indices := self._indices[name]):
            indices[item] = len(indices)
            self._rows[name].append(item)
        return indices[item]
