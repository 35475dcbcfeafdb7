"""Spreads batches of work over processes that end with their parent."""

import contextlib
import ctypes
import multiprocessing
import os
import queue
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

Batch = TypeVar("Batch")
Done = TypeVar("Done")
Interrupted = Callable[[], bool]

_stop: Any = None  # In a worker: the parent's flag. Shared memory can only be handed over at the start.


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    work: Callable[[Batch, Interrupted], Done],
    batches: Sequence[Batch],
    *,
    jobs: int,
    interrupted: Interrupted,
) -> Iterator[Done]:
    """Yields results as they come. `work` is told of an interrupt, and batches not yet begun are dropped."""
    if jobs == 1 or len(batches) <= 1:
        yield from (work(batch, interrupted) for batch in batches if not interrupted())
        return
    finished: queue.SimpleQueue[Future[Done]] = queue.SimpleQueue()  # `wait` would scan them all each time.
    with processes(min(jobs, len(batches))) as pool:
        for batch in batches:
            pool.submit(_call, work, batch).add_done_callback(finished.put)
        left = len(batches)
        while left and not interrupted():
            try:
                future = finished.get(timeout=0.1)
            except queue.Empty:
                continue
            left -= 1
            yield future.result()


@contextlib.contextmanager
def processes(count: int) -> Iterator[Executor]:
    """When the block ends, work that has not begun is dropped, and that of `spread` is interrupted."""
    context = multiprocessing.get_context("spawn")  # Forking would copy the progress bar's thread's locks.
    stop = context.RawValue(ctypes.c_bool)
    with ProcessPoolExecutor(count, context, _begin, (stop,)) as pool:
        try:
            # A worker inherits the mask, so that Ctrl-C cannot reach it while it starts.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                for _ in range(count):
                    pool.submit(int)  # Each of these starts one.
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            yield pool
        finally:
            stop.value = True
            pool.shutdown(cancel_futures=True)


def _begin(stop: Any) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _call(work: Callable[[Batch, Interrupted], Done], batch: Batch) -> Done:
    return work(batch, lambda: bool(_stop.value))
