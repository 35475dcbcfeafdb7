"""What a campaign's folder records, one line at a time, so that it can resume and loses nothing."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from curiosity_bt.common.errors import InputError, describe
from curiosity_bt.common.files import written_whole
from curiosity_bt.evaluation.campaign.row import Row
from curiosity_bt.migration import campaigns as stored
from curiosity_bt.tracing.events import TRACE_FILE

FORMAT = 2
LEDGER_FILE, GROUPS_FILE, COMMAND_FILE = "missions.jsonl", "groups.jsonl", "command.json"


@dataclass(frozen=True, kw_only=True)
class GroupRecord:
    """One scenario, variant, catalogue and planner. Its missions are the rows that have its key."""

    key: str
    version: str
    defaults: str = ""
    """A digest of that version's default settings."""
    scenario: str
    scenario_id: str = ""
    scenario_file: str = ""
    """Empty for a shipped one."""
    variant: str | None = None
    catalogue: str
    planner: str
    model: str | None = None
    goal: str = ""
    has_default_goal: bool = False
    shared: dict[str, str] = field(default_factory=dict)
    """What its command set, less those below. Only groups that share these are compared."""
    own: dict[str, str] = field(default_factory=dict)
    """What was set for its variant, its planner and its model."""
    varied: list[str] = field(default_factory=list)
    """The names in `own` that its variant sets."""
    timeouts: dict[str, str] = field(default_factory=dict)
    """Those that were set last. They change no mission that ends by itself."""
    settings: dict[str, Any] = field(default_factory=dict)
    """All that its missions ran with, the defaults included."""
    chosen: list[str] = field(default_factory=list)
    """The names in `settings` that the user chose."""
    origin: str = ""
    """Of an own planner, for the reader."""
    started: str = ""


@dataclass(frozen=True, kw_only=True)
class Command:
    """What the latest command asked for."""

    groups: list[list[str]]
    """The key of each, and then those of the earlier groups whose missions count as done for it."""
    seeds: tuple[int, int]
    """The first, and the one after the last."""
    after_line: int
    """The rows up to this line were there before."""
    limits: dict[str, float]


_ROW, _GROUP, _COMMAND = TypeAdapter(Row), TypeAdapter(GroupRecord), TypeAdapter(Command)


class Ledger:
    """Reads a folder, whichever version wrote it. Raises `InputError`, which names a line that is wrong."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        old_groups = list(_lines(folder / stored.GROUPS_FILE))
        self._secrets: list[str] = []
        for number, values in old_groups:
            with _reading(folder / stored.GROUPS_FILE, number):
                self._secrets += stored.secrets_in([values])
        self.rows: dict[tuple[str, int], Row] = {}
        """The latest of each group and seed."""
        old_reports: dict[str, list[str]] = {}
        for number, values in _lines(folder / LEDGER_FILE):
            with _reading(folder / LEDGER_FILE, number):
                row = _ROW.validate_python({**self._today(values), "line": number})
            self.rows[row.group, row.seed] = row
            if "format" not in values:
                old_reports.setdefault(row.group, []).extend(filter(None, [row.report]))
        starts = {key: self._start_of(reports) for key, reports in old_reports.items()}
        groups = []
        for number, values in old_groups:
            with _reading(folder / stored.GROUPS_FILE, number):
                groups.append(_GROUP.validate_python(stored.group(values, starts.pop(values["key"], None))))
        for number, values in _lines(folder / GROUPS_FILE):
            with _reading(folder / GROUPS_FILE, number):
                groups.append(_GROUP.validate_python(values))
        first = map(_GROUP.validate_python, stored.groups_of_keys(starts))
        self.groups = {each.key: each for each in (*first, *groups)}
        """In the order in which they began."""
        if lost := next((row for row in self.rows.values() if row.group not in self.groups), None):
            raise InputError(f"{folder / LEDGER_FILE}, line {lost.line}: its group is not in {GROUPS_FILE}.")

    def command(self) -> Command | None:
        for number, values in _lines(self.folder / COMMAND_FILE):
            with _reading(self.folder / COMMAND_FILE, number):
                return _COMMAND.validate_python(values)
        return None

    def row_of(self, keys: list[str], seed: int) -> Row | None:
        """The mission of that seed in any of these groups. One that is done comes first."""
        rows = [self.rows[key, seed] for key in keys if (key, seed) in self.rows]
        return min(rows, key=lambda row: not row.is_done, default=None)

    def decisions(self) -> Iterator[tuple[Row, list[list[Any]]]]:
        """Each row with its decisions, which are too many to hold at once."""
        by_line = {row.line: row for row in self.rows.values()}
        for number, values in _lines(self.folder / LEDGER_FILE):
            if number in by_line:
                yield by_line[number], self._today(values).get("choices", [])

    def _today(self, values: dict[str, Any]) -> dict[str, Any]:
        return values if "format" in values else stored.mission(values, self._secrets)

    def _start_of(self, reports: list[str]) -> dict[str, Any] | None:
        """From the first of these runs that is still there. A run is the user's to delete."""
        for report in reports:
            path = (self.folder / report).with_name(TRACE_FILE)
            with contextlib.suppress(OSError, ValueError, KeyError), path.open("rb") as file:
                return dict(json.loads(file.readline())["data"])
        return None


def lock(folder: Path) -> BinaryIO:
    """Holds the folder until the file is closed, or the process ends."""
    try:
        file = (folder / LEDGER_FILE).open("ab")
    except OSError as error:
        raise InputError(f"Cannot write {folder / LEDGER_FILE}: {error.strerror}.") from error
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise InputError(
            f"Another campaign is running in {folder}. Wait for it, or name another folder."
        ) from None
    except OSError:  # Some network disks have no locks.
        pass
    return file


def begin(folder: Path, command: Command, groups: list[GroupRecord]) -> None:
    """Drops a torn last write, which would be the last no longer, and records what is to run."""
    for path in filter(Path.exists, (folder / LEDGER_FILE, folder / GROUPS_FILE)):
        before, _, last = path.read_bytes().rstrip().rpartition(b"\n")
        if _is_torn(last):
            os.truncate(path, len(before))
    for group in groups:
        _append(folder / GROUPS_FILE, _GROUP.dump_python(group, mode="json"))
    with written_whole(folder / COMMAND_FILE) as draft:
        draft.write_bytes(_line_of(_COMMAND.dump_python(command, mode="json")))


def append_row(folder: Path, row: Row, decisions: list[list[Any]]) -> None:
    values = _ROW.dump_python(row, mode="json", exclude={"line"})
    _append(folder / LEDGER_FILE, {**values, "choices": decisions})


def _line_of(values: dict[str, Any]) -> bytes:
    text = json.dumps({"format": FORMAT, **values}, ensure_ascii=False, separators=(",", ":"))
    return text.encode("utf-8", "replace")


def _append(path: Path, values: dict[str, Any]) -> None:
    """One write, so that workers' lines cannot run into each other. Raises `OSError`."""
    line = b"\n" + _line_of(values)
    with path.open("ab", buffering=0) as file:
        if (written := file.write(line)) < len(line):
            with path.open("r+b", buffering=0) as same:  # Cutting it off could cut another worker's too.
                same.seek(file.tell() - written)
                same.write(b" " * written)
            file.write(b" " * len(line))  # A short write gives no cause. The next one raises it.
            raise OSError(0, "Only a part of a line could be written")


def _lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each with its number. A torn last write is skipped: its mission has not finished."""
    torn = 0
    with _reading(path), contextlib.suppress(FileNotFoundError), path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not (line := line.strip(b"\0 \t\r\n")):
                continue
            if torn:
                raise InputError(f"{path}, line {torn}: is cut short. {_REMEDY}")
            with _reading(path, number):
                try:
                    values = json.loads(line)
                except ValueError:
                    if not _is_torn(line):
                        raise
                    torn = 0 if any(each.startswith(line[:7]) for each in stored.LINE_STARTS) else number
                    continue
                if values.get("format", FORMAT) != FORMAT:
                    raise InputError(
                        f"{path}, line {number}: has format {values['format']!r:.20}, and this version "
                        f"reads {FORMAT}. Upgrade curiosity_bt."
                    )
            yield number, values


def _is_torn(line: bytes) -> bool:
    """Whether it is the beginning of a JSON object, and no more."""

    def parses(*, in_part: bool) -> bool:
        with contextlib.suppress(ValueError):
            return isinstance(
                from_json(line.strip(b"\0").decode(errors="ignore"), allow_partial=in_part), dict
            )
        return False

    return parses(in_part=True) and not parses(in_part=False)


_REMEDY = "Restore that line, or delete it to run its mission again."


@contextlib.contextmanager
def _reading(path: Path, number: int = 0) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            why = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        elif isinstance(error, KeyError):
            why = f"{error} is missing"
        else:
            why = "is not JSON" if isinstance(error, ValueError) else f"is no record ({describe(error)})"
        raise InputError(f"{path}, line {number}: {why}. {_REMEDY}") from error
