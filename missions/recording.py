"""A mission's run folder, from its making to its report."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from curiosity_bt.config.errors import InputError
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

    def finish(self) -> Run:
        """Writes the report, and returns the run. Raises `InputError` if the folder could not be written."""
        if self.trace.failure:
            raise InputError(f"{self.trace.failure}. The record in {self.path} is not whole.")
        run = read_run(self.path)
        write_report(run)
        return run

    @contextlib.contextmanager
    def reported_on_error(self) -> Iterator[None]:
        """Leaves a report, as far as it can, even if the block raises."""
        try:
            yield
        except BaseException:
            with contextlib.suppress(InputError):
                self.finish()
            raise
