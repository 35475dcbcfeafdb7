"""Gets a completion in spite of failures: it adapts the request, or waits and sends it again."""

import asyncio
import random
from collections.abc import Callable

from curiosity_bt.agent.llm.http.adaptation import Adaptation
from curiosity_bt.agent.llm.http.client import Client
from curiosity_bt.agent.llm.http.completion import Completion
from curiosity_bt.agent.llm.http.failure import RequestFailed
from curiosity_bt.agent.llm.http.meter import Meter
from curiosity_bt.agent.llm.http.request import Schema
from curiosity_bt.agent.llm.prompt import Messages
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.llm import MOST_RETRIES

_FIRST_BACKOFF_S = 0.5
_LONGEST_BACKOFF_S = 30
_AUTO_RETRIES = 2  # For a server that is not just busy. One that is down should be reported soon.


class BudgetSpent(RequestFailed):
    """No request was sent. Unlike the other failures, this one is the mission's own doing."""


class Requester:
    """Serves one decision, whose deadline starts now. `on_retry` is told a failure and what follows."""

    def __init__(
        self, config: Config, client: Client, meter: Meter, *, on_retry: Callable[[str, str], None]
    ) -> None:
        self._llm = config.llm
        self._client = client
        self._meter = meter
        self._on_retry = on_retry
        self._ends_s = asyncio.get_running_loop().time() + config.llm.deadline_s
        self._waits: list[bool] = []
        """For each wait so far, whether the server was busy."""
        self.adaptation = Adaptation(config, client.endpoint.url)

    async def complete(self, messages: Messages, schema: Schema) -> Completion:
        """Raises `RequestFailed` once nothing more can be tried, and `PlannerError` if no limit is enough."""
        budget = self._llm.token_budget
        while True:
            if budget is not None and self._meter.spent >= budget:
                raise BudgetSpent(f"The token budget of {budget:,} is spent (llm.token_budget).")
            while held_s := self._client.endpoint.gate.wait_s:
                await asyncio.sleep(held_s * random.uniform(1, 1.2))
            self._meter.sent()
            try:
                body = self.adaptation.body(messages, schema, self._meter.room(messages))
                completion = await self._client.complete(body, timeout_s=self._llm.timeout_s)
            except RequestFailed as failure:
                if failure.partial:
                    self._meter.received(messages, failure.partial)
                if change := self.adaptation.refused(failure, schema):
                    self._on_retry(str(failure), change)
                else:
                    await self._wait(failure)
                continue
            self._meter.received(messages, completion)
            self.adaptation.answered(completion)
            if not (raised := self.adaptation.raise_limit(completion, schema, self._meter.room(messages))):
                return completion
            self._on_retry(*raised)

    async def _wait(self, failure: RequestFailed) -> None:
        """Raises `RequestFailed` if there is to be no retry."""
        if not failure.transient:
            raise failure
        error, most = failure.error, self._llm.max_retries
        is_busy = error is not None and error.cause == "busy"
        if most == "auto":
            is_spent = self._waits.count(is_busy) >= (MOST_RETRIES if is_busy else _AUTO_RETRIES)
        else:
            is_spent = len(self._waits) >= most
        if is_spent:
            raise failure.followed_by("No retries are left (llm.max_retries).") if self._waits else failure
        wait_s = error.wait_s if error else None
        if wait_s is None:  # The random part keeps a campaign's missions from coming back together.
            backoff_s = min(_FIRST_BACKOFF_S * 2 ** len(self._waits), _LONGEST_BACKOFF_S)
            wait_s = backoff_s * random.uniform(1, 1.2)
        if asyncio.get_running_loop().time() + wait_s >= self._ends_s:
            raise failure.followed_by(f"A wait of {round(wait_s, 1):g} s would pass llm.deadline_s.")
        self._waits.append(is_busy)
        if is_busy:
            self._client.endpoint.gate.close_for(wait_s)
        self._on_retry(str(failure), f"Trying again in {round(wait_s, 1):g} s.")
        await asyncio.sleep(wait_s)
