"""Lets all the missions that share a server wait when it says that it is busy."""

import time


class RateGate:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._opens_s = 0.0

    def close_for(self, wait_s: float) -> None:
        self._opens_s = max(self._opens_s, time.monotonic() + wait_s)

    @property
    def wait_s(self) -> float:
        return max(0.0, self._opens_s - time.monotonic())
