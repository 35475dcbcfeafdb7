"""One decision of the model: its one or two passes, and their retries."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from curiosity_bt.agent.client import Client, Completion, RequestFailed, request_body
from curiosity_bt.agent.director import Director, Rejected
from curiosity_bt.agent.meter import Meter
from curiosity_bt.agent.prompt import Messages, Prompt
from curiosity_bt.agent.sanitizer import sanitize
from curiosity_bt.agent.schema import reply_schema
from curiosity_bt.config.schema import Config
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.planner import Decision, Setback

_FIRST_BACKOFF_S = 0.5

Checked = TypeVar("Checked")


class _GaveOut(Exception):
    def __init__(self, reason: str, **details: Any) -> None:
        super().__init__(reason)
        self.details = details


class Deliberation:
    def __init__(
        self,
        *,
        config: Config,
        catalogue: Catalogue,
        prompt: Prompt,
        client: Client,
        meter: Meter,
        tell: Callable[[Decision | Setback], None],
    ) -> None:
        self._config = config
        self._catalogue = catalogue
        self._prompt = prompt
        self._client = client
        self._meter = meter
        self._tell = tell
        self._director = Director(config.agent.banned_phrases)
        self._rejections = 0
        self._failures = 0
        self._last_trouble = ""

    async def run(self, situation: str) -> None:
        """Tells each setback, and last a decision or a setback with no retry. Ends within the deadline."""
        deadline_s = self._config.llm.deadline_s
        self._ends_s = asyncio.get_running_loop().time() + deadline_s
        self._meter.restart()
        try:
            self._tell(await asyncio.wait_for(self._decide(situation), deadline_s))
        except asyncio.TimeoutError:
            reason = f"The model timed out: no usable reply in {deadline_s:g} s (llm.deadline_s)."
            self._report(f"{reason} {self._last_trouble}".strip(), retry=False, prompt=situation)
        except _GaveOut as error:
            self._report(str(error), retry=False, prompt=situation, **error.details)

    async def _decide(self, situation: str) -> Decision:
        texts, thought = self._prompt.texts, None
        messages = self._prompt.opening(situation, passes=self._config.agent.passes)
        if self._config.agent.passes == 2:
            thought = await self._ask(messages, None, lambda raw, _: self._director.check_thought(raw))
            messages += [
                {"role": "assistant", "content": thought},
                {"role": "user", "content": texts["choose"]},
            ]

        def check(raw: str, sent: Messages) -> Decision:
            reply = self._director.check_reply(raw, thought=thought)
            choice = sanitize(reply.choice, self._catalogue, self._config.agent.stand_ins)
            details: dict[str, Any] = {"prompt": sent[1]["content"], "reply": raw}
            details["retries"] = self._rejections + self._failures
            if sent[2:]:
                details["follow_up"] = sent[2:]
            if choice.changes:
                details.update(original=reply.choice, changes=[asdict(change) for change in choice.changes])
            return Decision(
                subtree=choice.subtree,
                params=choice.params,
                observation=reply.observation,
                hypothesis=reply.hypothesis,
                thought=thought,
                details={**details, **self._meter.report()},
            )

        return await self._ask(messages, reply_schema(self._catalogue), check)

    async def _ask(
        self, messages: Messages, schema: dict[str, Any] | None, check: Callable[[str, Messages], Checked]
    ) -> Checked:
        """Asks until `check` accepts. A retry gives the reason alone: small models copy a rejected reply."""
        sent = messages
        while True:
            completion = await self._request(request_body(self._config.llm, sent, schema))
            try:
                return check(_content(completion), sent)
            except Rejected as rejection:
                limit = "llm.choice_tokens" if schema else "llm.thought_tokens"
                cut = f" (it was cut off at the token limit, {limit})" if completion.cut_off else ""
                reason = f"The last reply was rejected: {rejection}{cut}."
                details = {"reply": completion.content, "flaw": rejection.flaw}
            if self._rejections == self._config.agent.max_retries:
                raise _GaveOut(f"{reason} No retries are left (agent.max_retries).", **details)
            self._rejections += 1
            self._report(reason, retry=True, **details)
            again = f"{messages[-1]['content']}\n{reason} {self._prompt.texts['retry']}"
            sent = [*messages[:-1], {"role": "user", "content": again}]

    async def _request(self, body: dict[str, Any]) -> Completion:
        llm = self._config.llm
        while True:
            if llm.token_budget is not None and self._meter.spent >= llm.token_budget:
                raise _GaveOut(f"The token budget of {llm.token_budget:,} is spent (llm.token_budget).")
            self._meter.sent()
            try:
                completion = await self._client.complete(body, timeout_s=llm.timeout_s)
            except RequestFailed as failure:
                wait_s = _FIRST_BACKOFF_S * 2**self._failures if failure.wait_s is None else failure.wait_s
                has_time = asyncio.get_running_loop().time() + wait_s < self._ends_s
                if not (failure.transient and has_time and self._failures < llm.max_retries):
                    raise _GaveOut(str(failure)) from None
                self._failures += 1
                self._report(str(failure), retry=True)
                await asyncio.sleep(wait_s)
            else:
                self._meter.received(body, completion)
                return completion

    def _report(self, reason: str, *, retry: bool, **details: Any) -> None:
        self._last_trouble = reason
        self._tell(Setback(reason=reason, retry=retry, details={**details, **self._meter.report()}))


def _content(completion: Completion) -> str:
    if completion.refusal:
        raise Rejected(f"the model refused ({completion.refusal:.200})")
    if not completion.content:
        raise Rejected("its content is empty")
    return completion.content
