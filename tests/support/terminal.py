"""A command on a terminal of its own."""

import contextlib
import os
import pty
import subprocess
import threading

from support.command import COMMAND, wait_for


class OnATerminal(contextlib.AbstractContextManager):
    def __init__(self, *args, env=None):
        self._ours, self._theirs = pty.openpty()
        self.seen = ""
        env = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "COLUMNS": "120", **(env or {})}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), self._theirs)
        self.process = subprocess.Popen([*COMMAND, *args], env=env, **streams)
        threading.Thread(target=self._read, daemon=True).start()

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._theirs)

    def type(self, keys, *, until):
        self.seen = ""
        os.write(self._ours, keys.encode())
        self.shows(until)

    def shows(self, text):
        wait_for(lambda: text in self.seen)

    def _read(self):
        with contextlib.suppress(OSError), open(self._ours, "rb", buffering=0) as screen:
            while chunk := screen.read(65536):
                self.seen += chunk.decode(errors="ignore")
