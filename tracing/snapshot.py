"""Rebuilds the tree as it stood at any tick."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import State, tick_of

STATUS_MARKS = {"SUCCESS": "✓", "FAILURE": "✗", "RUNNING": "▶", "INVALID": "·"}
_DOT_COLOURS = {"SUCCESS": "palegreen", "FAILURE": "lightpink", "RUNNING": "lightskyblue"}


@dataclass(frozen=True)
class Node:
    """A node of a snapshot. `parent` is an index into the snapshot's nodes, which are in pre-order."""

    name: str
    type: str
    parent: int | None
    watch: bool = False
    """Whether its FAILURE means "no", and is no error."""
    status: str = "INVALID"
    feedback: str = ""


class Snapshot:
    """The tree and the rover's state after the events that it has been given."""

    def __init__(self) -> None:
        self.tick = 0
        self.nodes: list[Node] = []
        self.state: State | None = None

    @classmethod
    def at(cls, events: Iterable[Event], tick: int) -> "Snapshot":
        snapshot = cls()
        for event in events:
            if event.tick > tick:
                break
            snapshot.add(event)
        snapshot.tick = tick
        return snapshot

    def add(self, event: Event) -> None:
        if event.kind != "TICK":
            return
        self.tick, tick = event.tick, tick_of(event)
        if "shape" in tick:
            self.nodes = [
                Node(each["name"], each["type"], each["parent"], each["watch"]) for each in tick["shape"]
            ]
        for index, status, feedback in tick.get("nodes", ()):
            self.nodes[index] = replace(self.nodes[index], status=status, feedback=feedback)
        self.state = tick.get("state", self.state)

    def record(self) -> dict[str, Any]:
        return {"tick": self.tick, "nodes": [asdict(node) for node in self.nodes], "state": self.state or {}}

    def dot(self) -> str:
        """The tree in Graphviz's language."""
        lines = ["digraph tree {", "  node [shape=box, style=filled];"]
        for index, node in enumerate(self.nodes):
            label = "\\n".join(_dot_text(part) for part in (node.name, node.status, node.feedback) if part)
            is_calm = node.watch and node.status == "FAILURE"
            colour = "lightgrey" if is_calm else _DOT_COLOURS.get(node.status, "white")
            lines.append(f'  n{index} [label="{label}", fillcolor={colour}];')
            if node.parent is not None:
                lines.append(f"  n{node.parent} -> n{index};")
        return "\n".join([*lines, "}"])


def _dot_text(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return printable.replace("\\", "\\\\").replace('"', '\\"')
