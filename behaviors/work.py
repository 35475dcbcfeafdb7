"""Work that would block a tick, such as a rehearsal, on a thread of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Work(Generic[Result]):
    """Begins at once. The task is given a function that tells whether it has been cancelled.

    Ask for its result from the next tick on. The embedded rover's time stands still until it is done, so
    a run there does not depend on how long that takes.
    """

    def __init__(self, task: Callable[[Callable[[], bool]], Result]) -> None:
        self._future: Future[Result] = Future()
        self._cancelled = threading.Event()
        threading.Thread(target=self._run, args=(task,), name="work", daemon=True).start()

    @property
    def is_done(self) -> bool:
        return self._future.done() or self._cancelled.is_set()

    def result(self) -> Result:
        """Once it is done. It raises what the task has raised."""
        return self._future.result(0)

    def wait(self, timeout_s: float) -> None:
        wait([self._future], timeout_s)

    def cancel(self) -> None:
        self._cancelled.set()

    def _run(self, task: Callable[[Callable[[], bool]], Result]) -> None:
        try:
            self._future.set_result(task(self._cancelled.is_set))
        except BaseException as error:
            self._future.set_exception(error)
