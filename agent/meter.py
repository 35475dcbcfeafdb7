"""Counts what requests use, for the Trace and for the token budget."""

import json
import time
from collections import Counter
from typing import Any

from curiosity_bt.agent.client import Completion

_BYTES_PER_TOKEN = 4


class Meter:
    """Each request is reported once, so that the Trace's events add up to the mission's totals."""

    def __init__(self) -> None:
        self.spent = 0
        """Tokens so far. Where a server tells none they are estimated, for the budget alone."""
        self.restart()

    def restart(self) -> None:
        self._requests = 0
        self._tokens: Counter[str] = Counter()
        self._since_s = time.monotonic()

    def sent(self) -> None:
        self._requests += 1

    def received(self, body: dict[str, Any], completion: Completion) -> None:
        self._tokens.update(completion.tokens)
        told = completion.tokens.get("prompt", 0) + completion.tokens.get("completion", 0)
        self.spent += told or len(json.dumps([body["messages"], completion.content])) // _BYTES_PER_TOKEN

    def report(self) -> dict[str, Any]:
        """What was used since the last report."""
        latency_s = round(time.monotonic() - self._since_s, 3)
        used = {"requests": self._requests, "tokens": dict(self._tokens), "latency_s": latency_s}
        self.restart()
        return used
