"""What a campaign's folder records, one line at a time, so that it can resume and loses nothing."""

import fcntl
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import TypeAdapter, ValidationError

from curiosity_bt.common.errors import InputError
from curiosity_bt.evaluation.campaign.row import Row

LEDGER_FILE = "missions.jsonl"
MIXES_FILE = "mixes.jsonl"
# The first release recorded no cause, so its words are all there is.
_SERVER_FAILED = re.compile(r"The (connection to the )?(model|server) (at |timed out)")


@dataclass(frozen=True, kw_only=True)
class MixRecord:
    """What a mix was. Its missions are the rows that have its key."""

    key: str
    identity: str = ""
    """A digest of all that can change its missions."""
    scenario: str
    scenario_id: str = ""
    scenario_file: str = ""
    variant: str | None = None
    catalogue: str
    planner: str
    model: str | None = None
    goal: str = ""
    has_default_goal: bool = False
    shared: dict[str, str] = field(default_factory=dict)
    """The settings of the command that ran it, less those below. Only mixes that share them are compared."""
    own: dict[str, str] = field(default_factory=dict)
    """Those of its variant, its planner and its model."""
    varied: list[str] = field(default_factory=list)
    """The names in `own` that its variant sets."""
    origin: str = ""
    """Of an own planner, for the reader."""
    started: str = ""


_ROW, _MIX = TypeAdapter(Row), TypeAdapter(MixRecord)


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


def append_row(folder: Path, row: Row, decisions: list[list[Any]]) -> None:
    _append(folder / LEDGER_FILE, {**_ROW.dump_python(row, mode="json"), "choices": decisions})


def append_mix(folder: Path, mix: MixRecord) -> None:
    _append(folder / MIXES_FILE, _MIX.dump_python(mix, mode="json"))


def read_rows(folder: Path) -> dict[tuple[str, int], Row]:
    """The latest row of each mix and seed."""
    return {(row.arm, row.seed): row for row, _ in _rows(folder)}


def read_decisions(folder: Path) -> Iterator[tuple[Row, list[list[Any]]]]:
    """The same rows with their decisions, which are too many to hold at once."""
    latest = {(row.arm, row.seed): number for number, (row, _) in enumerate(_rows(folder))}
    for number, (row, line) in enumerate(_rows(folder)):
        if latest[row.arm, row.seed] == number:
            yield row, json.loads(line).get("choices", [])


def read_mixes(folder: Path) -> list[MixRecord]:
    mixes = []
    for line in _lines(folder / MIXES_FILE) if (folder / MIXES_FILE).exists() else ():
        try:
            mixes.append(_MIX.validate_json(line))
        except ValidationError:
            continue
    return mixes


def _rows(folder: Path) -> Iterator[tuple[Row, bytes]]:
    """A torn line is a mission that has not finished."""
    for line in _lines(folder / LEDGER_FILE):
        try:
            row = _ROW.validate_json(line)
        except ValidationError:
            continue
        if row.requests is None and row.replies.received:
            is_cut_off = row.outcome == "failed" and bool(_SERVER_FAILED.search(row.reason))
            row = replace(row, cut_off=is_cut_off, has_usage=row.tokens > 0)
        yield row, line


def _lines(path: Path) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from file
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error


def _append(path: Path, record: dict[str, Any]) -> None:
    """One write, so that workers' lines cannot mix. The line end comes first, to end a torn line too."""
    line = json.dumps(record, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace")
    with path.open("ab", buffering=0) as file:
        file.write(b"\n" + line)
