"""Numbers events and hands them to the run folder and to listeners."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from curiosity_bt.config.errors import describe
from curiosity_bt.tracing.events import Actor, Event, Kind
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.totals import Totals

CANNOT_WRITE = "Cannot write the run folder"

Listener = Callable[[Event], None]

_ENCODE = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def to_json(event: Event) -> str:
    """The event as a line of the Trace."""
    return _ENCODE(event.record())


class Trace:
    """The record of one mission, as it is written. It keeps no events. Use it on the tick thread only.

    A failed write raises nothing, since it must not come between the tree and a stop. It sets `failure`,
    and the supervisor then ends the mission. Likewise a listener that raises sets `listener_error`, and is
    told nothing more.
    """

    def __init__(self, folder: RunFolder | None = None, listeners: Sequence[Listener] = ()) -> None:
        self.folder = folder
        self.totals = Totals()
        self.failure: str | None = None
        self.listener_error: BaseException | None = None
        self.ts = 0.0
        self.tick = 0
        self.decision: int | None = None
        self._listeners = listeners
        self._lines = folder
        self._seq = 0
        self._pictures = 0

    @property
    def listener_failure(self) -> str | None:
        error = self.listener_error
        return None if error is None else f"A listener raised {describe(error)}"

    def emit(
        self, kind: Kind, actor: Actor, message: str, data: dict[str, Any] | None = None, **fields: Any
    ) -> Event:
        """Writes an event. `fields` are `tool_name`, `ok`, `error_reason`, `score` and `cost`."""
        event = Event(
            self._seq, self.ts, self.tick, kind, actor, self.decision, message, data or {}, **fields
        )
        self._seq += 1
        self.totals.add(event)
        if self._lines is not None:
            try:
                self._lines.write_line(to_json(event))
            except OSError as error:
                self._lines = None  # A later line would follow a torn one, or leave a gap.
                self._fail(error)
        for listener in self._listeners:
            try:
                listener(event)
            except BaseException as error:
                self._listeners = [each for each in self._listeners if each is not listener]
                if self.listener_error is None:
                    self.listener_error = error
        return event

    def add_picture(self, jpeg: Callable[[], bytes]) -> str:
        """Returns the picture's path in the run folder. The file is written by the next `flush`."""
        self._pictures += 1
        name = f"captures/{self._pictures:03d}.jpg"
        if self.folder is not None:
            self.folder.add_picture(name, jpeg)
        return name

    def flush(self) -> None:
        """Writes the pictures that wait. Call it between ticks."""
        if self.folder is not None:
            try:
                self.folder.flush()
            except OSError as error:
                self._fail(error)

    def close(self) -> None:
        if self.folder is not None:
            try:
                self.folder.close()
            except OSError as error:  # A network disk may say only now that it is full.
                self._fail(error)

    def _fail(self, error: OSError) -> None:
        self.failure = self.failure or f"{CANNOT_WRITE}: {error.strerror}"
