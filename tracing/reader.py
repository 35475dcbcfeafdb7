"""Opens a run folder, also one that was cut short."""

import contextlib
import fcntl
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, BinaryIO

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import NotRequired, TypedDict

from curiosity_bt.common.errors import InputError
from curiosity_bt.migration.runs import Line, RecordedLines
from curiosity_bt.tracing.events import FORMAT, TRACE_FILE, Actor, Event, Kind
from curiosity_bt.tracing.payloads import Score, Summary, Tick, payload_of
from curiosity_bt.tracing.totals import Totals

UNFINISHED = "The run is unfinished: its Trace has no SUMMARY."


@dataclass(frozen=True)
class Run:
    """A recorded mission."""

    folder: Path
    events: list[Event]
    """In order. The first is START."""
    is_running: bool = False
    """Whether its Trace was still being written when it was read."""

    @property
    def start(self) -> Event:
        return self.events[0]

    @property
    def summary(self) -> Event | None:
        """The last line, or None if the run was cut short."""
        return self.events[-1] if self.events[-1].kind == "SUMMARY" else None

    @property
    def outcome(self) -> str:
        """How the mission ended, or `unfinished`."""
        return Summary.of(self.summary).outcome if self.summary else "unfinished"

    @property
    def totals(self) -> dict[str, Any]:
        return Totals.of(self.events).record()

    @property
    def image(self) -> Path | None:
        """The passing picture, if there is one."""
        return self.file(Summary.of(self.summary).image) if self.summary else None

    def file(self, name: object) -> Path | None:
        """The file that the Trace names, or None if it is missing or lies outside the run folder."""
        if not isinstance(name, str):
            return None
        try:
            path = self.folder / name
            is_inside = path.resolve().is_relative_to(self.folder.resolve())
            return path if is_inside and path.is_file() else None
        except (OSError, RuntimeError, ValueError):
            return None


@with_config(ConfigDict(allow_inf_nan=False))
class _Line(TypedDict):
    seq: Annotated[int, Field(ge=0)]
    ts: float
    tick: Annotated[int, Field(ge=0)]
    kind: Kind
    actor: Actor
    decision: int | None
    message: str
    data: NotRequired[Tick]  # It keeps the fields of the other kinds as they are.
    tool_name: NotRequired[str | None]
    ok: NotRequired[bool | None]
    error_reason: NotRequired[str | None]
    score: NotRequired[Score | None]
    cost: NotRequired[float | None]


_LINE: TypeAdapter[Any] = TypeAdapter(_Line)


def parse_event(text: bytes | str) -> Event:
    """An event from a line of JSON that this release wrote. Raises `ValueError`, saying what is wrong."""
    return _checked(_parsed(text))


def _parsed(text: bytes | str) -> Line:
    with _in_short():
        return {"data": {}, **_LINE.validate_json(text)}


def _checked(line: Line) -> Event:
    with _in_short("data"):
        payload_of(event := Event(**line))
    return event


@contextlib.contextmanager
def _in_short(*within: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        mistake = error.errors()[0]
        where = ".".join(map(str, (*within, *mistake["loc"])))
        raise ValueError(
            f"{where}: {mistake['msg']}" if where else "it is no complete JSON object"
        ) from error


def read_run(path: str | Path) -> Run:
    """Reads a run folder or its `trace.jsonl`, of any release. Raises `InputError`, naming a corrupt line."""
    trace = path = Path(path)
    recorded, nodes = RecordedLines(), 0
    try:
        trace = path if path.is_file() else path / TRACE_FILE
        with trace.open("rb") as file:
            is_locked = _is_locked(file)
            for number, text in enumerate(file, start=1):
                if not text.strip():
                    continue
                line = None
                try:
                    if not recorded.lines:
                        text = text.removeprefix(b"\xef\xbb\xbf")
                        _check_start(json.loads(text), trace)
                    recorded.add(line := _parsed(text))
                    if line["kind"] == "TICK":
                        nodes = _count_nodes(line["data"], nodes)
                    else:
                        _checked(line)
                except (ValueError, RecursionError) as error:
                    if line is None and not text.endswith(b"\n") and recorded.lines:
                        break  # The writer died within this line.
                    raise InputError(f"{trace}, line {number}: is corrupt: {error}") from error
    except OSError as error:
        raise InputError(f"{trace}: {error.strerror}. Name a run folder, such as one under runs/.") from error
    if not recorded.lines:
        raise InputError(f"{trace}: is empty. The run is unfinished, and recorded nothing.")
    events = [Event(**line) for line in recorded.lines]
    return Run(trace.parent, events, is_running=is_locked and events[-1].kind != "SUMMARY")


def _is_locked(file: BinaryIO) -> bool:
    """The writer holds a lock, and the system takes it back however the writer ends."""
    try:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    fcntl.flock(file, fcntl.LOCK_UN)
    return False


def _check_start(record: Any, trace: Path) -> None:
    if (
        not isinstance(record, dict)
        or record.get("kind") != "START"
        or not isinstance(record.get("data"), dict)
    ):
        raise ValueError("a Trace begins with START")
    version = record["data"].get("format")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{trace}: has format {version}, which is newer than this release reads ({FORMAT}). "
            "Upgrade curiosity_bt."
        )


def _count_nodes(tick: Tick, nodes: int) -> int:
    """The size of the tree after this tick. Raises `ValueError` if the tick does not fit the tree."""
    if (shape := tick.get("shape")) is not None:
        nodes = len(shape)
        for index, node in enumerate(shape):
            if node["parent"] not in (range(index) if index else (None,)):
                raise ValueError("a node stands before its parent")
    for change in tick.get("nodes", ()):
        if not 0 <= change[0] < nodes:
            raise ValueError("a status belongs to no node")
    return nodes
