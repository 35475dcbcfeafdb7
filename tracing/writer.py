"""Numbers events and hands them to the run folder and to sinks."""

import json
from collections.abc import Callable, Sequence
from typing import Any, cast

from curiosity_bt.common.errors import InputError, describe
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.events import Actor, Event, Kind
from curiosity_bt.tracing.folder import RunFolder
from curiosity_bt.tracing.payloads import CANNOT_WRITE
from curiosity_bt.tracing.totals import Totals

Sink = Callable[[Event], None]
"""Is told each event as it happens, on the tick thread. It must not block."""

_ENCODE = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def to_json(event: Event) -> str:
    """The event as a line of the Trace."""
    return _ENCODE(event.record())


class Trace:
    """The record of one mission, as it is written. It keeps no events. Use it on the tick thread only.

    A failed write raises nothing, since it must not come between the tree and a stop. It sets `failure`,
    and the runner then ends the mission. Likewise a sink that raises sets `sink_error`, and is
    told nothing more.
    """

    def __init__(self, folder: RunFolder | None = None, sinks: Sequence[Sink] = ()) -> None:
        self.folder = folder
        self.totals = Totals()
        self.failure: Reason | None = None
        self.sink_error: BaseException | None = None
        self.ts = 0.0
        self.tick = 0
        self.decision: int | None = None
        self._sinks = sinks
        self._lines = folder
        self._seq = 0
        self._pictures = 0

    @property
    def sink_failure(self) -> Reason | None:
        error = self.sink_error
        return None if error is None else Reason("sink_raised", f"A listener raised {describe(error)}")

    @property
    def damage(self) -> str | None:
        """Why the run folder is not whole, if it is not."""
        folder = self.folder
        return self.failure and f"{self.failure}. The record in {folder and folder.path} is not whole."

    def emit(
        self, kind: Kind, actor: Actor, message: str, data: dict[str, Any] | None = None, **fields: Any
    ) -> Event:
        """Writes an event. `fields` are `tool_name`, `ok`, `score`, `cost`, and `error`: a `Reason`."""
        if reason := fields.pop("error", None):
            data, fields["error_reason"] = {**(data or {}), "error_code": reason.code}, str(reason)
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
        for sink in self._sinks:
            try:
                sink(event)
            except BaseException as error:
                self._sinks = [each for each in self._sinks if each is not sink]
                if self.sink_error is None:
                    self.sink_error = error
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
            except InputError as error:
                self._fail(cast(OSError, error.__cause__))

    def close(self) -> None:
        if self.folder is not None:
            try:
                self.folder.close()
            except OSError as error:  # A network disk may say only now that it is full.
                self._fail(error)

    def _fail(self, error: OSError) -> None:
        self.failure = self.failure or Reason(CANNOT_WRITE.code, f"{CANNOT_WRITE}: {error.strerror}")
