"""Lines from standard input, without blocking a tick, and the operator's rulings among them."""

import contextlib
import os
import re
import select
import termios
import tty
from collections import deque
from collections.abc import Callable, Iterator
from typing import Protocol

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.text import MAX_FILE_BYTES, decode_text
from curiosity_bt.missions.operator.manual import RULING_HELP, parse_ruling
from curiosity_bt.missions.operator.steering import is_stop
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.trees.approval import Proposal

_STDIN = 0
_WHOLE_LINES = re.compile(rb"(?s)(.*\n\0?)?")  # In UTF-16, a zero follows the line feed.


class Keyboard:
    def __init__(self) -> None:
        self.is_terminal = os.isatty(_STDIN)
        self._blocks: deque[bytes] = deque()
        """Whole lines, not yet decoded. What came at once stays together, with its byte order mark."""
        self._lines: deque[str] = deque()
        self._rest = b""
        self._closed = False
        self._editor = None
        if self.is_terminal:
            from curiosity_bt.cli.line_editor import HiddenEditor

            self._editor = HiddenEditor(self._blocks.append)

    def wait(self, timeout_s: float | None) -> None:
        """Returns when a line or the end of input is there, or when the time is up."""
        try:
            while not (self._closed or self._blocks or self._lines) and _is_ready(timeout_s):
                chunk = os.read(_STDIN, MAX_FILE_BYTES)
                self._closed = not chunk
                if self._editor:
                    self._editor.feed(chunk)
                else:
                    self._split(chunk)
        except OSError:
            self._closed = True

    def _split(self, chunk: bytes) -> None:
        raw = self._rest[:MAX_FILE_BYTES] + chunk
        if chunk and len(raw) < MAX_FILE_BYTES and _is_ready(0):
            end = 0
        else:
            end = len(_WHOLE_LINES.findall(raw)[0]) if chunk else len(raw)
        self._blocks.extend([raw[:end]] if end else [])
        self._rest = raw[end:]

    def line(self, timeout_s: float | None = 0) -> str | None:
        """The next line, or None if there is none yet. Raises `EOFError` at the end of input."""
        self.wait(timeout_s)
        if self._blocks and not self._lines:
            try:
                self._lines.extend(decode_text(self._blocks.popleft()).removesuffix("\n").split("\n"))
            except UnicodeError as error:
                raise InputError(f"The input {error}, and was dropped. Send it as UTF-8.") from error
        if self._closed and not self._lines:
            raise EOFError
        return self._lines.popleft().strip() if self._lines else None

    @contextlib.contextmanager
    def without_echo(self) -> Iterator[None]:
        """For a live view, which would draw over the echo. It shows `typed` in its place.

        Unlike in prompt_toolkit's raw mode, Ctrl-C stays a signal, so it needs no one to read the keys.
        """
        before = termios.tcgetattr(_STDIN)
        tty.setcbreak(_STDIN, termios.TCSANOW)
        try:
            yield
        finally:
            with contextlib.suppress(termios.error):  # The terminal may have hung up.
                termios.tcsetattr(_STDIN, termios.TCSANOW, before)

    @property
    def typed(self) -> str:
        """The line that is not yet entered."""
        return self._editor.buffer.text if self._editor else ""

    @property
    def typed_with_cursor(self) -> str:
        cursor = self._editor.buffer.cursor_position if self._editor else 0
        return f"{self.typed[:cursor]}_{self.typed[cursor:]}".encode(errors="replace").decode()

    def take_typed(self) -> str:
        typed = self.typed
        self._blocks.clear()
        self._lines.clear()
        if self._editor:
            self._editor.buffer.reset()
        return typed

    def take_type_ahead(self) -> list[str]:
        """The whole lines that were typed so far.

        One that is begun stays, so that its end is no line of its own.
        """
        lines: list[str] = []
        if self.is_terminal:
            # A terminal holds back a line that is not entered, unless its line editing is off.
            with contextlib.suppress(EOFError, termios.error), self.without_echo():
                while True:
                    with contextlib.suppress(InputError):
                        if (line := self.line()) is None:
                            break
                        lines.append(line)
        return lines


def _is_ready(timeout_s: float | None) -> bool:
    return bool(select.select([_STDIN], [], [], timeout_s)[0])


class Lines(Protocol):
    """As much of a `Keyboard` as an approver needs."""

    def line(self) -> str | None: ...

    def wait(self, timeout_s: float) -> None: ...

    def take_type_ahead(self) -> list[str]: ...


class KeyboardApprover:
    """Asks on the terminal. What was typed before the question is no answer to it, and silence is no yes."""

    def __init__(self, keyboard: Lines, say: Callable[[str, str], None], *, lists: bool = False) -> None:
        """`say` takes a text and its style. With `lists` it shows a plan too, which else the story does."""
        self._lists = lists
        self._keyboard = keyboard
        self._say = say
        self.proposal: Proposal | None = None
        self.wants_stop = False
        self._has_asked = False

    def ask(self, proposal: Proposal) -> None:
        self.proposal, self._has_asked = proposal, False
        if any(map(is_stop, self._keyboard.take_type_ahead())):
            self.wants_stop = True

    def ask_again(self) -> None:
        self._has_asked = False

    def poll(self, tick: int) -> Approval | None:
        if self.proposal is None:
            return None
        if not self._has_asked:
            self._has_asked = True
            plan_help = " 2.KEY=VALUE edits the second step." if self.proposal.lines else ""
            for number, text in enumerate(self.proposal.lines if self._lists else (), start=1):
                self._say(f"{number:3}  {text.expandtabs(4)}", "")
            self._say(f"Run {self.proposal.text}? {RULING_HELP}{plan_help}", "bold")
        try:
            if (line := self._keyboard.line()) is None:
                return None
            if is_stop(line) or line.lower() == ":quit":
                self.wants_stop = True
                return None
            ruling = parse_ruling(line, self.proposal)
        except InputError as error:
            self._say(f"error: {error}", "red")
            return None
        except EOFError:
            ruling = Approval(verdict="reject", reason="no operator is there to answer")
        self.proposal = None
        return ruling

    def wait(self, timeout_s: float) -> None:
        self._keyboard.wait(timeout_s)

    def cancel(self) -> None:
        self.proposal = None
