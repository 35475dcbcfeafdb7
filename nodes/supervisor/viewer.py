"""The tree as py-trees-tree-viewer and py-trees-tree-watcher see it."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from py_trees.behaviour import Behaviour
from py_trees.common import Access
from py_trees.trees import BehaviourTree
from rclpy.node import Node

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Choice, Hypothesis, Observation, Result, Start, Summary, payload_of
from curiosity_bt.tracing.story import check_text, planner_text
from curiosity_bt.tracing.text import printable
from curiosity_bt.tracing.ticks import text_of

_KEYS = ("goal", "checks", "planner", "subtree", "line", "reason", "result", "last_refusal")
_NO_MARKUP = str.maketrans("<>&", "‹›＆")
_LONGEST = 400


def make_tree(node: Node, root: Behaviour) -> BehaviourTree:
    """A tree that offers snapshot streams, where py_trees_ros is installed."""
    try:
        import py_trees_ros.trees
    except ImportError:
        node.get_logger().warning("py_trees_ros is not installed, so the tree viewer and watcher are off.")
        return BehaviourTree(root)
    tree: BehaviourTree = py_trees_ros.trees.BehaviourTree(root)
    tree.setup(node=node)
    tree.post_tick_handlers = [_with_plain_text(root, handler) for handler in tree.post_tick_handlers]
    if tree.tree_update_handler is not None:
        tree.tree_update_handler = _with_plain_text(root, tree.tree_update_handler)
    return tree


@functools.lru_cache(maxsize=4096)  # Every node is sent on every tick.
def _plain(text: str) -> str:
    """The viewer takes what it is sent for HTML, and the watcher prints it on a terminal."""
    return printable(text)[:_LONGEST].translate(_NO_MARKUP)


def _with_plain_text(root: Behaviour, publish: Callable[..., None]) -> Callable[..., None]:
    def wrapped(*arguments: Any) -> None:
        if (
            root.tip() is None
        ):  # As in a pause just after a step was cut short. py_trees_ros would log an error.
            return
        with _plain_nodes(root):
            publish(*arguments)

    return wrapped


@contextlib.contextmanager
def _plain_nodes(root: Behaviour) -> Iterator[None]:
    """The names and messages are put back afterwards, since the Trace holds them as they were written."""
    written = [(each, each.name, each.feedback_message) for each in root.iterate()]
    for each, name, message in written:
        each.name, each.feedback_message = _plain(name), _plain(text_of(message))
    try:
        yield
    finally:
        for each, name, message in written:
            each.name, each.feedback_message = name, message


class BlackboardSink:
    """Keeps the latest decision on the blackboard. The viewer shows that whole, while it cuts names short."""

    def __init__(self, root: Behaviour) -> None:
        self._board = root.attach_blackboard_client(name="Supervisor")
        for key in _KEYS:
            self._board.register_key(key, access=Access.WRITE)
        self._post(**dict.fromkeys(_KEYS, "-"))

    def __call__(self, event: Event) -> None:
        match payload := payload_of(event):
            case Start():
                self._post(subtree="-", line="-", reason="-", result="-")
                self._post(checks="; ".join(payload.require) or "-")
                self._post(goal=event.message, planner=planner_text(payload))
            case Hypothesis():
                self._post(reason=event.message)
            case Choice():
                self._post(subtree=f"#{event.decision} {event.message}", line="-", result="running")
                if payload.require:
                    self._post(checks="; ".join(payload.require))
            case Observation(step=int()):
                self._post(subtree=f"#{event.decision} {event.message}", result="running")
                rounds = "".join(f", round {each}" for each in payload.round)
                self._post(line=f"{payload.line}{rounds}" if payload.line else "-")
            case Observation() if payload.proposal or payload.approval:
                self._post(result=event.message)
            case Result():
                self._post(result=event.message)
                if payload.refusals:
                    self._post(last_refusal=f"{event.tool_name}: {event.message}")
            case Summary():
                self._post(result=f"{payload.outcome}: {event.message}")
                self._post(checks="; ".join(map(check_text, payload.checks)) or "-")

    def _post(self, **texts: str) -> None:
        for key, text in texts.items():
            self._board.set(key, _plain(text))
