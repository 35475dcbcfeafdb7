"""The planner that asks a language model."""

import asyncio
import contextlib

from curiosity_bt.agent.llm.deliberation import Deliberation
from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.llm.http.client import Client
from curiosity_bt.agent.llm.http.failure import RequestFailed
from curiosity_bt.agent.llm.http.meter import Meter
from curiosity_bt.agent.llm.prompt import Prompt
from curiosity_bt.agent.planner import CANCELLED, Briefing, Decision, Planner, PlannerError
from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.trees.catalogue import Catalogue

_CANCEL_POLL_S = 0.05


class LlmPlanner(Planner):
    def __init__(self, config: Config, catalogue: Catalogue, endpoint: Endpoint) -> None:
        endpoint.check()
        self._config, self._catalogue, self._endpoint = config, catalogue, endpoint
        self._prompt = Prompt(config, catalogue)
        self._meter = Meter(config.llm)
        self.info = {"planner": "llm", "model": config.llm.model, "prompt": self._prompt.stable}

    def decide(self, briefing: Briefing) -> Decision:
        self._meter = Meter(self._config.llm, spent=self._meter.spent)
        briefing.channel.usage_after = self._meter.after
        try:
            return asyncio.run(self._deliberate(briefing))
        except RequestFailed as failure:
            raise PlannerError(Reason("no_client", str(failure))) from None
        except asyncio.CancelledError:
            raise PlannerError(CANCELLED) from None

    async def _deliberate(self, briefing: Briefing) -> Decision:
        async with contextlib.aclosing(Client(self._endpoint)) as client:
            await client.warm_up()
            deliberation = Deliberation(
                config=self._config,
                catalogue=self._catalogue,
                prompt=self._prompt,
                client=client,
                meter=self._meter,
                on_retry=briefing.channel.answers.put,
            )
            task = asyncio.ensure_future(deliberation.run(briefing))
            while not task.done():
                if briefing.channel.cancelled.is_set():
                    task.cancel()  # This closes the connection, so the server can stop generating.
                await asyncio.wait([task], timeout=_CANCEL_POLL_S)
            return task.result()
