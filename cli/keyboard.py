"""Lines from standard input, without blocking a tick, and the operator's rulings among them."""

import codecs
import os
import select
import termios

from curiosity_bt.cli.terminal import Terminal
from curiosity_bt.config.errors import InputError
from curiosity_bt.config.loader.files import decode_text
from curiosity_bt.missions.manual import RULING_HELP, parse_ruling
from curiosity_bt.tracing.payloads import Ruling
from curiosity_bt.trees.approval import Proposal

_STDIN = 0
_LONGEST_LINE_BYTES = 16 * 1024  # Longer than any goal that is allowed.


class Keyboard:
    def __init__(self) -> None:
        self.is_terminal = os.isatty(_STDIN)
        self._buffer = b""
        self._closed = False
        self._utf16: codecs.IncrementalDecoder | None = None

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

    def forget_type_ahead(self) -> None:
        if self.is_terminal:
            termios.tcflush(_STDIN, termios.TCIFLUSH)
            self._buffer = b""


class KeyboardApprover:
    """Asks on the terminal. What was typed before the question is no answer to it, and silence is no yes."""

    def __init__(self, keyboard: Keyboard, terminal: Terminal) -> None:
        self._keyboard = keyboard
        self._terminal = terminal
        self.proposal: Proposal | None = None
        self.wants_stop = False
        self._has_asked = False

    def ask(self, proposal: Proposal) -> None:
        self.proposal, self._has_asked = proposal, False
        self._keyboard.forget_type_ahead()

    def poll(self, tick: int) -> Ruling | None:
        if self.proposal is None:
            return None
        if not self._has_asked:
            self._has_asked = True
            plan_help = " 2.KEY=VALUE edits the second step." if self.proposal.then else ""
            self._terminal.say(f"Run {self.proposal.text}? {RULING_HELP}{plan_help}", "bold")
        try:
            if (line := self._keyboard.line()) is None:
                return None
            if line.lower() in (":stop", ":quit"):
                self.wants_stop = True
                return None
            ruling = parse_ruling(line, self.proposal)
        except InputError as error:
            self._terminal.error(str(error))
            return None
        except EOFError:
            ruling = Ruling(verdict="reject", reason="no operator is there to answer")
        self.proposal = None
        return ruling

    def wait(self, timeout_s: float) -> None:
        self._keyboard.wait(timeout_s)

    def cancel(self) -> None:
        self.proposal = None
