"""Writes what each tick changed in the live tree."""

from collections.abc import Container
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Parallel, Selector, Sequence
from py_trees.decorators import Decorator

from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.tracing.writer import Trace

_TYPES = ((Sequence, "sequence"), (Selector, "selector"), (Parallel, "parallel"), (Decorator, "decorator"))
_NAMES = {status: status.value for status in Status}


def text_of(message: object) -> str:
    """A node's feedback as text. A user's node may hold anything there, such as a NumPy array."""
    try:
        return str(message)
    except Exception:
        return f"({type(message).__name__})"


class TickRecorder:
    """Emits a TICK for each tick that changed the tree's shape, a status, a message or the rover's state."""

    def __init__(
        self, root: Behaviour, trace: Trace, watches: Container[Behaviour], *, is_on: bool = True
    ) -> None:
        self._root, self._watches, self._is_on = root, watches, is_on
        self._trace = trace
        self._nodes: list[Behaviour] = []
        self._seen: list[tuple[Status, str] | None] = []
        self._state: RoverState | None = None
        self._record: dict[str, Any] | None = None

    def reshaped(self) -> None:
        """Tells the recorder that a subtree was swapped."""
        self._nodes = []

    def record(self, state: RoverState) -> None:
        """Call it after each tick."""
        if not self._is_on:
            if not state.stale:
                self._trace.totals.move_to(state.record())
            return
        data: dict[str, Any] = {}
        if not self._nodes:
            data["shape"] = self._walk(self._root, None)
            self._seen = [None] * len(self._nodes)
        current = [
            (node.status, message if type(message := node.feedback_message) is str else text_of(message))
            for node in self._nodes
        ]
        if current != self._seen:
            data["nodes"] = [
                [index, _NAMES[now[0]], now[1]]
                for index, (now, before) in enumerate(zip(current, self._seen, strict=True))
                if now != before
            ]
            self._seen = list(current)
        if state != self._state:
            self._state, record = state, state.record()
            if record != self._record:
                data["state"] = self._record = record
        if data:
            tip = self._root.tip() or self._root
            self._trace.emit("TICK", "tree", f"{tip.name}: {_NAMES[tip.status].lower()}", data)

    def _walk(self, node: Behaviour, parent: int | None) -> list[dict[str, Any]]:
        index = len(self._nodes)
        self._nodes.append(node)
        kind = next((name for base, name in _TYPES if isinstance(node, base)), "leaf")
        shape = [{"name": node.name, "type": kind, "parent": parent, "watch": node in self._watches}]
        for child in node.children:
            shape += self._walk(child, index)
        return shape
