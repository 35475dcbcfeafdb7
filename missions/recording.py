"""A mission's run folder, from its making to its report."""

from collections.abc import Sequence
from pathlib import Path

from curiosity_bt.review.report import write_report
from curiosity_bt.tracing.folder import RunFolder, new_folder
from curiosity_bt.tracing.reader import Run, read_run
from curiosity_bt.tracing.writer import Listener, Trace


class Recording:
    """Make it only once all input has been checked, so that a mistake leaves no empty folder."""

    def __init__(
        self, out: Path | None, listeners: Sequence[Listener] = (), *, parent: Path = Path("runs")
    ) -> None:
        self.path = new_folder(out, parent=parent)
        self.trace = Trace(RunFolder(self.path), listeners)

    def finish(self) -> Run | None:
        """Writes the report, and returns the run. None if the folder could not be written."""
        if self.trace.failure:
            return None
        run = read_run(self.path)
        write_report(run)
        return run
