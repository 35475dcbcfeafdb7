"""The story and the tree on a terminal."""

import threading
from collections.abc import Callable, Iterable, Sequence

from rich.console import Group, RenderableType
from rich.live import Live
from rich.segment import SegmentLines
from rich.table import Table

from curiosity_bt.cli.plan_view import PlanView
from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.cli.tree_view import fitted_tree
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.grouping import Line, LineMerger
from curiosity_bt.tracing.last_known import unfinished_text
from curiosity_bt.tracing.reader import Run
from curiosity_bt.tracing.snapshot import Snapshot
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
_LABEL_WIDTH = 12
_NARROWEST_TABLE = 40
_NARROWEST_SPLIT = 76
_TALLEST_TREE = 60


def story_view(terminal: Terminal, story: Iterable[StoryLine]) -> RenderableType:
    if terminal.width < _NARROWEST_TABLE:
        return Group(*(terminal.text(f"{told.label}: {told.text}", _TONES[told.tone]) for told in story))
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=_LABEL_WIDTH, style="dim")
    grid.add_column(overflow="fold")
    for told in story:
        grid.add_row(terminal.text(f"{told.label}:"), terminal.text(told.text, _TONES[told.tone]))
    return grid


def say_if_unfinished(terminal: Terminal, run: Run) -> None:
    if run.summary is None:
        terminal.say(unfinished_text(run), "yellow")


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
    """Shows the live tree beside the end of the story, and any plan below. It leaves the whole story."""

    def __init__(self, terminal: Terminal, footer: Callable[[], RenderableType] = Group) -> None:
        super().__init__(terminal)
        self._footer = footer
        self._story: list[StoryLine] = []
        self._at_result = Snapshot()
        self._result_tick = -1
        self._plan = PlanView(terminal)
        self._has_plans = False
        self._is_asking = False  # Whether a plan awaits approval. The live tree would push it out of sight.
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
            self._plan.add(event)
            self._has_plans |= len(self._plan.lines) > 1
            self._is_asking &= not (event.kind == "RESULT" or "approval" in event.data)
            if event.kind == "RESULT":
                self._result_tick = event.tick
            elif self._result_tick in (event.tick, -1):
                self._at_result.nodes = list(self.snapshot.nodes)

    def lay_out_for_approval(self) -> None:
        """Prints the story so far, which ends with the whole plan, and shows only the footer below it."""
        with self._lock:
            story, self._story, self._is_asking = self._story, [], True
        self._live.refresh()
        super().show(story)

    def open(self) -> None:
        self._live.start()

    def show(self, story: Sequence[StoryLine]) -> None:
        self._story += story

    def close(self) -> None:
        if self._live.is_started:
            self._live.stop()
            super().close()
            story = story_view(self.terminal, self._story)
            # A plan's lines need the whole width, and they tell what its tree would.
            self.terminal.print(
                story if self._has_plans else self._beside(story, self._at_result, _TALLEST_TREE)
            )
            self.terminal.print()

    def _tree_width(self) -> int:
        return min(62, self.terminal.width * 9 // 20)

    def _story_width(self) -> int:
        return max(self.terminal.width - self._tree_width() - 2, 10)

    def _frame(self) -> RenderableType:
        terminal = self.terminal
        footer = terminal.render_lines(self._footer())
        if self._is_asking:
            return SegmentLines(footer, new_lines=True)
        with self._lock:
            plan = self._plan.rows(max(terminal.height // 3, 2))
            footer = [*terminal.render_lines(Group("", *plan)), *footer] if plan else footer
            room = max(terminal.height - 1 - len(footer), 3)
            height = room if plan else max(room - 4, 5)
            told = [each for each in self._story[-height - len(self._plan.lines) :] if each.label != "plan"]
            options = terminal.options.update_width(self._story_width())
            lines = terminal.render_lines(story_view(terminal, told[-height:]), options)[-height:]
            both = terminal.render_lines(
                self._beside(SegmentLines(lines, new_lines=True), self.snapshot, room)
            )
        # In a low window, the top of the tree gives way to the footer.
        return SegmentLines([*both, *footer][-max(terminal.height - 1, 1) :], new_lines=True)

    def _beside(self, story: RenderableType, snapshot: Snapshot, height: int) -> RenderableType:
        grid = Table.grid()
        grid.add_column(width=self._story_width())
        grid.add_column(width=2)
        grid.add_column(width=self._tree_width(), vertical="bottom")
        grid.add_row(story, "", fitted_tree(self.terminal, snapshot, width=self._tree_width(), height=height))
        return grid
