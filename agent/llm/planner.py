"""The planner that asks a language model."""

import asyncio

from curiosity_bt.agent.llm.deliberation import Deliberation
from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.llm.http.client import Client
from curiosity_bt.agent.llm.http.meter import Meter
from curiosity_bt.agent.llm.prompt import Prompt
from curiosity_bt.agent.planner import CANCELLED, Briefing, Decision, Planner, PlannerError
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.extra_body import hidden_in
from curiosity_bt.trees.catalogue import Catalogue

_CANCEL_POLL_S = 0.05


class LlmPlanner(Planner):
    def __init__(self, config: Config, catalogue: Catalogue, endpoint: Endpoint) -> None:
        endpoint.check()
        if lost := dict.fromkeys(each.key for each in hidden_in(config.llm.extra_body) if each.is_lost):
            raise InputError(
                f"No record holds what may be a credential, so give {', '.join(lost)} again, "
                "with --config or --set."
            )
        self._config, self._catalogue, self._endpoint = config, catalogue, endpoint.hiding(config.llm)
        self._prompt = Prompt(config, catalogue)
        self._meter = Meter(config.llm)
        self.info = {"planner": "llm", "model": config.llm.model, "prompt": self._prompt.stable}

    def decide(self, briefing: Briefing) -> Decision:
        self._meter = Meter(self._config.llm, spent=self._meter.spent)
        briefing.channel.usage_after = self._meter.after
        try:
            return asyncio.run(self._deliberate(briefing))
        except asyncio.CancelledError:
            raise PlannerError(CANCELLED) from None

    async def _deliberate(self, briefing: Briefing) -> Decision:
        async with Client(self._endpoint) as client:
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
