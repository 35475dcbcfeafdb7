"""Tells where a run's files are."""

from pathlib import Path

from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.tracing.events import REPORT_FILE, TRACE_FILE, Event


def files_of(folder: Path, summary: Event | None) -> dict[str, str]:
    """The files of a run that are there."""
    names = {"picture": summary and summary.data.get("image"), "trace": TRACE_FILE, "report": REPORT_FILE}
    return {label: str(folder / name) for label, name in names.items() if name and (folder / name).is_file()}


def print_files(terminal: Terminal, files: dict[str, str]) -> None:
    for label, path in files.items():
        terminal.say(f"{label + ':':<12} {path}")
