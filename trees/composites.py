"""The composites that every tick passes through. They act as those of py_trees do, in less time.

Those of py_trees write a log line and relay each node below them through a loop, on every tick.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from py_trees import composites
from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.trees import BehaviourTree

_RUNNING, _SUCCESS, _FAILURE, _INVALID = Status.RUNNING, Status.SUCCESS, Status.FAILURE, Status.INVALID


class InOrder(composites.Sequence):
    """A Sequence with memory."""

    def __init__(self, name: str, children: Sequence[Behaviour] = ()) -> None:
        super().__init__(name, True, list(children))

    def tick(self) -> Iterator[Behaviour]:
        children, index = self.children, 0
        if self.status is not _RUNNING:
            _reset(children)
            self.current_child = None
        elif self.current_child is not None:
            index = children.index(self.current_child)
        status = _SUCCESS
        while status is _SUCCESS and index < len(children):
            self.current_child = child = children[index]
            yield from child.tick()
            status, index = child.status, index + 1
        _end_tick(self, status)
        yield self


class ByPriority(composites.Selector):
    """A Selector without memory."""

    def __init__(self, name: str, children: Sequence[Behaviour]) -> None:
        super().__init__(name, False, list(children))

    def tick(self) -> Iterator[Behaviour]:
        before = self.current_child if self.status is _RUNNING else self.children[0]
        for child in self.children:
            yield from child.tick()
            if child.status is _RUNNING or child.status is _SUCCESS:
                self.current_child = child
                if child is not before:
                    _reset(self.children[self.children.index(child) + 1 :])
                _end_tick(self, child.status)
                break
        else:
            self.stop(_FAILURE)
            self.current_child = self.children[-1]
        yield self


class QuickTree(BehaviourTree):
    """py_trees walks all the nodes on each tick for its visitors, even if there are none."""

    def tick(self, *handlers: Any, **named_handlers: Any) -> None:
        if handlers or named_handlers or self.visitors or self.pre_tick_handlers or self.post_tick_handlers:
            super().tick(*handlers, **named_handlers)
        else:
            deque(self.root.tick(), maxlen=0)


def _reset(nodes: Sequence[Behaviour]) -> None:
    for node in nodes:
        if node.status is not _INVALID:
            node.stop(_INVALID)


def _end_tick(node: Behaviour, status: Status) -> None:
    if status is _RUNNING:
        node.status = status
    else:
        node.stop(status)
