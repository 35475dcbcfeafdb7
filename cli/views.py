"""The story and the tree on a terminal."""

import threading
from collections.abc import Callable, Iterable, Sequence

from rich.console import Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.table import Table
from rich.tree import Tree

from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.grouping import Line, LineMerger
from curiosity_bt.tracing.last_known import LastKnown
from curiosity_bt.tracing.reader import UNFINISHED, Run
from curiosity_bt.tracing.snapshot import STATUS_MARKS, Snapshot
from curiosity_bt.tracing.story import StoryLine, tell

_TONES = {
    "plain": "",
    "quiet": "dim",
    "reason": "cyan",
    "choice": "bold",
    "good": "green",
    "warn": "yellow",
    "bad": "red",
}
_STATUS_STYLES = {"SUCCESS": "green", "FAILURE": "red", "RUNNING": "bold blue", "INVALID": "dim"}
_LABEL_WIDTH = 12
_NARROWEST_TABLE = 40
_NARROWEST_SPLIT = 76


def story_view(terminal: Terminal, story: Iterable[StoryLine]) -> RenderableType:
    if terminal.width < _NARROWEST_TABLE:
        return Group(*(terminal.text(f"{told.label}: {told.text}", _TONES[told.tone]) for told in story))
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=_LABEL_WIDTH, style="dim")
    grid.add_column(overflow="fold")
    for told in story:
        grid.add_row(terminal.text(f"{told.label}:"), terminal.text(told.text, _TONES[told.tone]))
    return grid


def tree_view(terminal: Terminal, snapshot: Snapshot, *, brief: bool = False) -> RenderableType:
    """With `brief`, each node takes one line, and only leaves show their messages."""
    branches: list[Tree] = []
    for node in snapshot.nodes:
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
        branches.append(
            Tree(label, guide_style="dim") if node.parent is None else branches[node.parent].add(label)
        )
    return branches[0] if branches else terminal.text("(no tick yet)", "dim")


def say_if_unfinished(terminal: Terminal, run: Run) -> None:
    if run.summary is None:
        terminal.say(f"{UNFINISHED} {LastKnown.of(run.events).cut_off_text}", "yellow")


class StoryPrinter:
    """Prints the story line by line, as it happens. It is a sink."""

    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal
        self.snapshot = Snapshot()
        self._merger = LineMerger()

    def __call__(self, event: Event) -> None:
        self.snapshot.add(event)
        self.show([told for line in self._merger.add(event) for told in tell(line)])

    def close(self) -> None:
        self.show([told for line in self._merger.finish() for told in tell(line)])

    def show(self, story: Sequence[StoryLine]) -> None:
        if not self.terminal.is_terminal:  # A file or a pipe gets whole lines.
            for told in story:
                self.terminal.say(f"{told.label + ':':<{_LABEL_WIDTH}} {told.text}")
        elif story:
            self.terminal.print(story_view(self.terminal, story))


class LiveStory(StoryPrinter):
    """Shows the live tree beside the end of the story, and leaves the whole story when it closes."""

    def __init__(self, terminal: Terminal, footer: Callable[[], RenderableType] = Group) -> None:
        super().__init__(terminal)
        self._footer = footer
        self._story: list[StoryLine] = []
        self._at_result = Snapshot()
        self._result_tick = -1
        self._lock = threading.Lock()
        self._live = Live(console=terminal, transient=True, get_renderable=self._frame, refresh_per_second=10)

    @staticmethod
    def fits(terminal: Terminal) -> bool:
        return terminal.is_terminal and not terminal.is_dumb_terminal and terminal.width >= _NARROWEST_SPLIT

    def __call__(self, event: Event) -> None:
        if event.kind in ("START", "SUMMARY"):  # These stand above and below, at full width.
            if event.kind == "SUMMARY":
                self.close()
            super().show(tell(Line([event])))
            if event.kind == "START":
                self.open()
            return
        with self._lock:
            super().__call__(event)
            if event.kind == "RESULT":
                self._result_tick = event.tick
            elif self._result_tick in (event.tick, -1):
                self._at_result.nodes = list(self.snapshot.nodes)

    def open(self) -> None:
        self._live.start()

    def show(self, story: Sequence[StoryLine]) -> None:
        self._story += story

    def close(self) -> None:
        if self._live.is_started:
            self._live.stop()
            super().close()
            self.terminal.print(self._beside(story_view(self.terminal, self._story), self._at_result))
            self.terminal.print()

    def _tree_width(self) -> int:
        return min(62, self.terminal.width * 9 // 20)

    def _story_width(self) -> int:
        return max(self.terminal.width - self._tree_width() - 2, 10)

    def _frame(self) -> RenderableType:
        terminal = self.terminal
        footer = terminal.render_lines(self._footer())
        height = max(terminal.height - 5 - len(footer), 5)
        with self._lock:
            story = story_view(terminal, self._story[-height:])
            options = terminal.options.update_width(self._story_width())
            lines = terminal.render_lines(story, options)[-height:]
            both = terminal.render_lines(self._beside(SegmentLines(lines, new_lines=True), self.snapshot))
        # In a low window, the top of the tree gives way to the footer.
        return SegmentLines([*both, *footer][-max(terminal.height - 1, 1) :], new_lines=True)

    def _beside(self, story: RenderableType, snapshot: Snapshot) -> RenderableType:
        grid = Table.grid()
        grid.add_column(width=self._story_width())
        grid.add_column(width=2)
        grid.add_column(width=self._tree_width(), vertical="bottom")
        grid.add_row(story, "", tree_view(self.terminal, snapshot, brief=True))
        return grid
