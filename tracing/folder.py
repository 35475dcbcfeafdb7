"""A run folder on disk."""

import contextlib
import fcntl
import itertools
import time
from collections.abc import Callable
from pathlib import Path

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.files import written_whole
from curiosity_bt.tracing.events import TRACE_FILE


def new_folder(out: Path | None, *, parent: Path = Path("runs")) -> Path:
    """Makes `out`, or a folder named by the time under `parent`. It never takes one that holds files."""
    try:
        if out is not None:
            out.mkdir(parents=True, exist_ok=True)
            if any(out.iterdir()):
                raise InputError(f"{out} already holds files, and nothing is overwritten. Name a new folder.")
            return out
        parent.mkdir(parents=True, exist_ok=True)
        stamp = time.strftime("%Y%m%d-%H%M%S")
        for number in itertools.count(1):
            path = parent / (stamp if number == 1 else f"{stamp}-{number}")
            try:
                path.mkdir()
            except FileExistsError:
                continue
            break
    except OSError as error:
        raise InputError(f"Cannot make the folder {out or parent}: {error.strerror}.") from error
    return path


class RunFolder:
    """The files of one mission. Writing a line raises `OSError`, and writing a picture `InputError`."""

    def __init__(self, path: Path, *, pictures: bool = True) -> None:
        """With `pictures` off, they are held back until `write_pictures` asks for them."""
        self.path = path
        self._eager = pictures
        self._waiting: list[tuple[str, Callable[[], bytes]]] = []
        try:
            self._file = (path / TRACE_FILE).open("xb", buffering=0)
        except OSError as error:
            raise InputError(f"Cannot write {path / TRACE_FILE}: {error.strerror}.") from error
        with contextlib.suppress(OSError):  # A file system without locks must not cost the mission.
            fcntl.flock(self._file, fcntl.LOCK_EX)  # It tells readers that the mission still runs.

    def write_line(self, line: str) -> None:
        """Hands the line to the system at once, so that it outlives a killed process."""
        rest = (line + "\n").encode("utf-8", "replace")
        while rest:
            rest = rest[self._file.write(rest) :]

    def add_picture(self, name: str, jpeg: Callable[[], bytes]) -> None:
        self._waiting.append((name, jpeg))

    def flush(self) -> None:
        if self._eager and self._waiting:
            self.write_pictures()

    def write_pictures(self) -> None:
        while self._waiting:
            name, jpeg = self._waiting.pop(0)
            with written_whole(self.path / name) as draft:
                draft.parent.mkdir(exist_ok=True)
                draft.write_bytes(jpeg())

    def __getstate__(self) -> dict[str, object]:
        """Once it is closed, another process may take over the pictures that wait."""
        return {**vars(self), "_file": None}

    def close(self) -> None:
        self._file.close()
