"""What the supervisor says while the rover is not there yet."""

import time

_QUIET_S = 1.0  # Discovery takes about this long even when everything is up.
_REPEAT_S = 10.0


class Wait:
    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._began_s = self._said_s = time.monotonic()
        self._said: list[str] = []

    @property
    def is_over(self) -> bool:
        return time.monotonic() - self._began_s > self._timeout_s

    def news(self, missing: list[str]) -> str | None:
        """A line when what is missing has changed, and now and then when it has not."""
        now_s = time.monotonic()
        if now_s - self._said_s < (_REPEAT_S if missing == self._said else _QUIET_S):
            return None
        self._said, self._said_s = missing, now_s
        return f"Waiting for {'; '.join(missing)}."

    def last_word(self, missing: list[str]) -> str:
        return (
            f"Gave up after {self._timeout_s:g} s (ros.startup_timeout_s) of waiting for "
            f"{'; '.join(missing)}. Is the rover running, in this ROS_DOMAIN_ID? "
            "`curiosity-bt doctor --ros` checks it."
        )
