"""Lines from standard input, without blocking a tick, and the operator's rulings among them."""

import codecs
import contextlib
import os
import re
import select
import termios
import tty
from collections.abc import Callable, Iterator
from typing import Protocol

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader.files import decode_text
from curiosity_bt.missions.operator.manual import RULING_HELP, parse_ruling
from curiosity_bt.missions.operator.steering import is_stop
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.trees.approval import Proposal

_STDIN = 0
_KEY_CODES = re.compile(r"\x1b[\[O][0-9;]*[@-~]")
_LONGEST_LINE_BYTES = 16 * 1024  # Longer than any goal that is allowed.


class Keyboard:
    def __init__(self) -> None:
        self.is_terminal = os.isatty(_STDIN)
        self._buffer = b""
        self._closed = False
        self._utf16: codecs.IncrementalDecoder | None = None
        self._edits = False

    def wait(self, timeout_s: float | None) -> None:
        """Returns when a line or the end of input is there, or when the time is up."""
        try:
            while not self._closed and b"\n" not in self._buffer:
                if not select.select([_STDIN], [], [], timeout_s)[0]:
                    return
                chunk = os.read(_STDIN, 4096)
                self._closed = not chunk
                if not self._buffer and chunk.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                    self._utf16 = codecs.getincrementaldecoder("utf-16")("replace")  # As PowerShell pipes.
                if self._utf16:
                    chunk = self._utf16.decode(chunk).encode()
                self._buffer = self._buffer[:_LONGEST_LINE_BYTES] + chunk
                if self._edits:
                    self._buffer = _edited(self._buffer)
        except OSError:
            self._closed = True

    def line(self, timeout_s: float | None = 0) -> str | None:
        """The next line, or None if there is none yet. Raises `EOFError` at the end of input."""
        self.wait(timeout_s)
        if self._closed and not self._buffer:
            raise EOFError
        if not self._closed and b"\n" not in self._buffer:
            return None
        line, _, self._buffer = self._buffer.partition(b"\n")
        try:
            return decode_text(line).strip()
        except UnicodeError:
            return line.decode(errors="replace").strip()

    @contextlib.contextmanager
    def without_echo(self) -> Iterator[None]:
        """For a live view, which would draw over the echo. It shows `typed` in its place."""
        before = termios.tcgetattr(_STDIN)
        tty.setcbreak(_STDIN, termios.TCSANOW)
        self._edits = True
        try:
            yield
        finally:
            self._edits = False
            with contextlib.suppress(termios.error):  # The terminal may have hung up.
                termios.tcsetattr(_STDIN, termios.TCSANOW, before)

    @property
    def typed(self) -> str:
        """The line that is not yet entered."""
        return self._buffer.rpartition(b"\n")[2].decode(errors="ignore")

    def take_typed(self) -> str:
        typed, self._buffer = self.typed, b""
        return typed

    def take_type_ahead(self) -> list[str]:
        """The whole lines that were typed so far.

        One that is begun stays, so that its end is no line of its own.
        """
        lines: list[str] = []
        if self.is_terminal:
            # A terminal holds back a line that is not entered, unless its line editing is off.
            with (
                contextlib.suppress(EOFError, termios.error),
                contextlib.nullcontext() if self._edits else self.without_echo(),
            ):
                while (line := self.line()) is not None:
                    lines.append(line)
        return lines


def _edited(typed: bytes) -> bytes:
    """Applies Backspace, Ctrl-W and Ctrl-U, and drops the codes of other keys."""
    text = ""
    for letter in _KEY_CODES.sub("", typed.decode(errors="surrogateescape")).replace("\r", "\n"):
        if letter == "\x15":
            text = text[: text.rfind("\n") + 1]
        elif letter == "\x17":
            text = re.sub(r"\S*[^\S\n]*\Z", "", text)
        elif letter in "\x7f\b":
            text = text if text.endswith("\n") else text[:-1]
        elif letter >= " " or letter == "\n":
            text += letter
    return text.encode(errors="surrogateescape")


class Lines(Protocol):
    """As much of a `Keyboard` as an approver needs."""

    def line(self) -> str | None: ...

    def wait(self, timeout_s: float) -> None: ...

    def take_type_ahead(self) -> list[str]: ...


class KeyboardApprover:
    """Asks on the terminal. What was typed before the question is no answer to it, and silence is no yes."""

    def __init__(self, keyboard: Lines, say: Callable[[str, str], None]) -> None:
        """`say` takes a text and its style."""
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
            plan_help = " 2.KEY=VALUE edits the second step." if self.proposal.then else ""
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
