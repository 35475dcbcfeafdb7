"""Turns Ctrl-C into a question that a loop can ask, so that it stops the rover before it exits."""

import signal
import threading
import time
from types import FrameType
from typing import Any

_OVERDUE_S = 2.0


class Interrupts:
    """Within its `with` block, SIGINT, SIGTERM and SIGHUP only set a flag. Call it to read the flag."""

    def __init__(self) -> None:
        self.signal: int | None = None
        self._before: dict[int, Any] = {}

    def __call__(self) -> bool:
        return self.signal is not None

    def __enter__(self) -> "Interrupts":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if self._takes(number):
                self._before[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def _takes(self, number: int) -> bool:
        return (
            number != signal.SIGHUP or signal.getsignal(number) is not signal.SIG_IGN
        )  # As nohup leaves it.

    def _note(self, number: int, _: FrameType | None) -> None:
        self.signal = number


class DeferredInterrupts(Interrupts):
    """For a mission inside someone else's program: each signal keeps its meaning, but waits for a safe point.

    Call it between ticks. That runs the program's own handler, which for Ctrl-C raises `KeyboardInterrupt`.
    For a signal that would kill the process it returns True, and the process dies when the block ends.
    """

    def __init__(self) -> None:
        super().__init__()
        self._noted_s = 0.0

    def __call__(self) -> bool:
        if (number := self.signal) is not None and callable(handler := self._before[number]):
            self.signal = None
            handler(number, None)
        return self.signal is not None

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        if self.signal is not None:
            signal.raise_signal(self.signal)

    def _takes(self, number: int) -> bool:
        is_ours = threading.current_thread() is threading.main_thread()
        return is_ours and signal.getsignal(number) not in (signal.SIG_IGN, None)

    def _note(self, number: int, _: FrameType | None) -> None:
        if self.signal is None:
            self.signal, self._noted_s = number, time.monotonic()
        elif time.monotonic() - self._noted_s > _OVERDUE_S and self():  # The user's own code blocks the tick.
            self.__exit__()
