"""The tree on a terminal: whole, or folded round what runs."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text
from rich.tree import Tree

from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.tracing.snapshot import STATUS_MARKS, Node, Snapshot

_STATUS_STYLES = {"SUCCESS": "green", "FAILURE": "red", "RUNNING": "bold blue", "INVALID": "dim"}
_GUIDE_WIDTH = 4
_SHORTEST_LABEL = 16


def tree_view(terminal: Terminal, snapshot: Snapshot, *, brief: bool = False) -> RenderableType:
    """With `brief`, each node takes one line, and only leaves show their messages."""
    branches: list[Tree] = []
    for node in snapshot.nodes:
        label = _label(terminal, node, brief=brief)
        branches.append(
            Tree(label, guide_style="dim") if node.parent is None else branches[node.parent].add(label)
        )
    return branches[0] if branches else terminal.text("(no tick yet)", "dim")


def fitted_tree(terminal: Terminal, snapshot: Snapshot, *, width: int, height: int) -> RenderableType:
    """The brief tree if it fits. Else only the way to the node that runs, with as many neighbours as fit."""
    nodes = snapshot.nodes
    depths: list[int] = []
    children: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        depths.append(0 if node.parent is None else depths[node.parent] + 1)
        if node.parent is not None:
            children[node.parent].append(index)
    if not nodes or (len(nodes) <= height and max(depths) * _GUIDE_WIDTH + _SHORTEST_LABEL <= width):
        return tree_view(terminal, snapshot, brief=True)

    def rows(index: int, beside: int) -> Iterator[tuple[int, Text]]:
        yield depths[index], _label(terminal, nodes[index], brief=True)
        begun = [at for at, each in enumerate(children[index]) if nodes[each].status != "INVALID"]
        running = [at for at in begun if nodes[children[index][at]].status == "RUNNING"]
        # Between two steps nothing runs in the plan, and its last step is of more interest than a leaf.
        branching = [at for at in running + begun[::-1] if children[children[index][at]]]
        at = next(iter((branching if depths[index] < 2 else []) + running + begun[::-1]), 0)
        first, later = max(at - beside, 0), len(children[index]) - at - beside - 1
        if first and beside:
            yield depths[index] + 1, terminal.text(f"({first} before)", "dim")
        for each in children[index][first : at + beside + 1]:
            if each == children[index][at] and begun:
                yield from rows(each, beside)
            else:
                yield depths[each], _label(terminal, nodes[each], brief=True)
        if later > 0 and beside:
            yield depths[index] + 1, terminal.text(f"({later} more)", "dim")

    tries = (list(rows(0, beside)) for beside in (4, 2, 1))
    shown = next((each for each in tries if len(each) <= height), None) or list(rows(0, 0))[-height:]
    least = max(min(depth for depth, _ in shown), max(depth for depth, _ in shown) + _SHORTEST_LABEL - width)
    return Group(
        *(
            Text.assemble(" " * (depth - least), text, no_wrap=True, overflow="ellipsis")
            for depth, text in shown
        )
    )


def _label(terminal: Terminal, node: Node, *, brief: bool) -> Text:
    # A hazard that is absent is good news, though its condition fails.
    is_calm = node.status == "FAILURE" and node.watch
    style = "dim" if is_calm else _STATUS_STYLES[node.status]
    label = terminal.text("")
    label.append(terminal.text(f"{'○' if is_calm else STATUS_MARKS[node.status]} {node.name}", style))
    if not brief:
        label.append(f" [{node.status}]", "dim")
    if node.feedback and (not brief or (node.type == "leaf" and node.status != "INVALID")):
        label.append(terminal.text(f"  {node.feedback}", "italic"))
    label.no_wrap, label.overflow = (True, "ellipsis") if brief else (False, "fold")
    return label
