"""A second process, which aborts the supervisor's mission if the server is killed while that runs."""

import contextlib
import multiprocessing
import os
from multiprocessing.connection import Connection

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.cli.session import open_session
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader import ConfigSource
from curiosity_bt.missions.session import Series


class Deadman:
    def __init__(self, series: Series) -> None:
        """Returns once the other process has found the supervisor. Raises `InputError`."""
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_watch, args=(theirs, series.source), daemon=True)
        self._process.start()
        theirs.close()
        if trouble := self._pipe.recv():
            raise InputError(trouble)

    def arm(self) -> None:
        try:
            self._pipe.send(True)
        except OSError:
            raise InputError("The process that guards against a kill is gone. Start serve anew.") from None

    def disarm(self) -> None:
        with contextlib.suppress(OSError):
            self._pipe.send(False)

    def close(self) -> None:
        self._pipe.close()
        self._process.join()


def _watch(pipe: Connection, source: ConfigSource) -> None:
    os.setsid()  # What kills the server's process group must not reach it.
    series = Series(source=source, config=source.load(), planner="auto", endpoint=Endpoint(), seed=0)
    try:
        session = open_session(series, ros=True, out=None, speed=None)
    except InputError as error:
        pipe.send(str(error))
        return
    is_armed = False
    with contextlib.closing(session):
        with contextlib.suppress(EOFError, OSError):
            pipe.send("")
            while True:
                is_armed = pipe.recv()
        if is_armed:
            session.stop()
