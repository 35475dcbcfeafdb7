"""Output that survives any locale, a narrow window and a closed pipe. Text is never read as markup."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from curiosity_bt.tracing.events import REPORT_FILE, TRACE_FILE
from curiosity_bt.tracing.text import printable

_ASCII = str.maketrans({"→": "->", "✓": "+", "✗": "x", "○": "o", "▶": ">", "·": ".", "–": "-"})


class Terminal(Console):
    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, highlight=False, emoji=False)

    def on_broken_pipe(self) -> None:
        """The reader has gone. The work goes on, so that its files and exit status are whole."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())

    def text(self, text: object, style: str = "") -> Text:
        line = printable(text)
        return Text(line.translate(_ASCII) if self.options.ascii_only else line, style)

    def say(self, text: object, style: str = "") -> None:
        """One line, which is never broken: paths stay whole for copying."""
        self.print(self.text(text, style), soft_wrap=True)

    def error(self, message: str) -> None:
        for line in message.splitlines():
            self.say(f"error: {line}", "red")

    def raw(self, text: str) -> None:
        try:
            print(text, file=self.file, flush=True)
        except BrokenPipeError:
            self.on_broken_pipe()

    def json(self, value: Any) -> None:
        text = json.dumps(value, indent=2, ensure_ascii=self.options.ascii_only)
        self.raw("\n".join(map(_escaped, text.split("\n"))))

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[object]], *, title: str = "") -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for heading in headings:
            table.add_column(self.text(heading), overflow="fold")
        longest_name = max((len(word) for row in rows for word in str(row[0]).split()), default=0)
        table.columns[0].no_wrap = (
            all(" " not in str(row[0]) for row in rows) and longest_name < self.width / 3
        )
        for row in rows:
            table.add_row(*map(self.text, row))
        if title:
            self.say(title, "bold")
        self.print(table)
        self.print()

    @contextlib.contextmanager
    def progress(self, total: int, *, done: int = 0) -> Iterator[Callable[[int], None]]:
        columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
        with Progress(*columns, console=self, transient=True, disable=not self.is_terminal) as bar:
            task = bar.add_task("", total=total, completed=done)
            yield lambda count: bar.advance(task, count)


def files_of(folder: Path, image: str | None) -> dict[str, str]:
    """The files of a run that are there."""
    names = {"picture": image, "trace": TRACE_FILE, "report": REPORT_FILE}
    return {label: str(folder / name) for label, name in names.items() if name and (folder / name).is_file()}


def print_files(terminal: Terminal, files: dict[str, str]) -> None:
    for label, path in files.items():
        terminal.say(f"{label + ':':<12} {path}")


def _escaped(line: str) -> str:
    """JSON lets some control characters through."""
    return "".join(letter if printable(letter) == letter else f"\\u{ord(letter):04x}" for letter in line)
