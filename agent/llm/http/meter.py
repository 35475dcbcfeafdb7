"""Counts what requests use, for the Trace and for the token budget."""

import json
import math
import time
from collections import Counter
from dataclasses import dataclass
from typing import Any

from curiosity_bt.agent.llm.http.completion import Completion
from curiosity_bt.agent.llm.prompt import Messages
from curiosity_bt.config.schema.llm import Llm, Price

_BYTES_PER_TOKEN = 4


@dataclass
class _Request:
    sent_s: float
    completion: Completion | None = None


class Meter:
    """Serves one decision. Each request is reported once, so that the events add up to the totals."""

    def __init__(self, llm: Llm, *, spent: int = 0) -> None:
        self.spent = spent
        """The mission's tokens so far. Where a server tells none they are estimated, for the budget alone."""
        self._budget = llm.token_budget or math.inf
        self._price = llm.prices.get(llm.model)
        self._requests: list[_Request] = []
        self._reported = 0
        self._since_s = time.monotonic()

    def room(self, messages: Messages) -> float:
        """About how many tokens the budget leaves for a reply to these."""
        return self._budget - self.spent - len(json.dumps(messages)) // _BYTES_PER_TOKEN

    def sent(self) -> None:
        self._requests.append(_Request(time.monotonic()))
        if len(self._requests) == 1:  # Setting up the client is no part of the model's latency.
            self._since_s = self._requests[0].sent_s

    def received(self, messages: Messages, completion: Completion) -> None:
        self._requests[-1].completion = completion
        told = completion.tokens.get("prompt", 0) + completion.tokens.get("completion", 0)
        self.spent += told or len(json.dumps([messages, completion.content])) // _BYTES_PER_TOKEN

    def report(self) -> dict[str, Any]:
        """What was used since the last report."""
        used = self._usage(self._requests[self._reported :], self._since_s)
        self._reported, self._since_s = len(self._requests), time.monotonic()
        return used

    def after(self, count: int) -> dict[str, Any] | None:
        """What the requests after the first `count` have used, if there are any. Any thread may ask."""
        requests = self._requests[count:]
        return self._usage(requests, requests[0].sent_s) if requests else None

    def _usage(self, requests: list[_Request], since_s: float) -> dict[str, Any]:
        latency_s = round(time.monotonic() - since_s, 3)
        used: dict[str, Any] = {"requests": len(requests), "latency_s": latency_s}
        tokens: Counter[str] = Counter()
        for completion in filter(None, (request.completion for request in requests)):
            tokens.update(completion.tokens)
            if completion.model:
                used["served_model"] = completion.model
        if self._price and tokens:
            used["spent_usd"] = _dollars(tokens, self._price)
        return {**used, "tokens": dict(tokens)}


def _dollars(tokens: Counter[str], price: Price) -> float:
    """Cached tokens are a part of the prompt's."""
    cached = min(tokens["cached"], tokens["prompt"]) if price.cached is not None else 0
    prompt = (tokens["prompt"] - cached) * price.prompt + cached * (price.cached or 0)
    return round((prompt + tokens["completion"] * price.completion) / 1e6, 9)
