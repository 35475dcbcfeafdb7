"""The planner that asks a language model, off the tick thread."""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable, Mapping
from typing import Any

from curiosity_bt.agent.client import Client
from curiosity_bt.agent.deliberation import Deliberation
from curiosity_bt.agent.failure import RequestFailed
from curiosity_bt.agent.meter import Meter
from curiosity_bt.agent.prompt import Prompt
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.schema import Config
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.planner import Briefing, Decision, Setback

_CANCEL_POLL_S = 0.05


class LlmPlanner:
    """Each decision gets a thread and a mailbox of its own, so a late reply has nowhere to land."""

    def __init__(self, config: Config, catalogue: Catalogue, endpoint: Endpoint) -> None:
        endpoint.check()
        self._config = config
        self._catalogue = catalogue
        self._endpoint = endpoint
        self._prompt = Prompt(config, catalogue)
        self._meter = Meter(config.llm)
        self._requests_told = 0
        self._mailbox: queue.SimpleQueue[Decision | Setback] = queue.SimpleQueue()
        self._held: Decision | Setback | None = None
        self._cancelled = threading.Event()
        self.card: Mapping[str, Any] = {
            "planner": "llm",
            "model": config.llm.model,
            "prompt": self._prompt.stable,
        }

    def ask(self, briefing: Briefing) -> None:
        self.cancel()
        self._cancelled = threading.Event()
        self._meter, self._requests_told = Meter(self._config.llm, spent=self._meter.spent), 0
        work = self._work(self._prompt.situation(briefing), self._meter, self._mailbox.put, self._cancelled)
        threading.Thread(target=asyncio.run, args=(work,), name="planner", daemon=True).start()

    def poll(self, tick: int) -> Decision | Setback | None:
        self.wait(0)
        answer, self._held = self._held, None
        self._requests_told += answer.details.get("requests", 0) if answer else 0
        return answer

    def wait(self, timeout_s: float) -> None:
        if self._held is None:
            with contextlib.suppress(queue.Empty):
                self._held = self._mailbox.get(timeout=timeout_s)

    def cancel(self) -> Mapping[str, Any] | None:
        self._cancelled.set()
        self._mailbox, self._held = queue.SimpleQueue(), None
        untold = self._meter.after(self._requests_told)
        self._requests_told += untold["requests"] if untold else 0
        return untold

    async def _work(
        self,
        situation: str,
        meter: Meter,
        tell: Callable[[Decision | Setback], None],
        cancelled: threading.Event,
    ) -> None:
        try:
            async with contextlib.aclosing(Client(self._endpoint)) as client:
                deliberation = Deliberation(
                    config=self._config,
                    catalogue=self._catalogue,
                    prompt=self._prompt,
                    client=client,
                    meter=meter,
                    tell=tell,
                )
                task = asyncio.ensure_future(deliberation.run(situation))
                while not task.done():
                    if cancelled.is_set():
                        task.cancel()  # This closes the connection, so the server can stop generating.
                    await asyncio.wait([task], timeout=_CANCEL_POLL_S)
                if not task.cancelled():
                    task.result()
        except RequestFailed as failure:
            tell(Setback(reason=str(failure)))
        except Exception as error:  # Whatever went wrong, the mission must hear of it, and not wait for ever.
            tell(Setback(reason=self._endpoint.scrub(f"The planner raised {type(error).__name__}: {error}")))
