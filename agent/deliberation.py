"""One decision of the model: its one or two passes, and their retries."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, TypeVar

from curiosity_bt.agent.client import Client
from curiosity_bt.agent.completion import Completion
from curiosity_bt.agent.director import Director, Rejected
from curiosity_bt.agent.failure import RequestFailed
from curiosity_bt.agent.meter import Meter
from curiosity_bt.agent.prompt import Messages, Prompt
from curiosity_bt.agent.request import Schema, limit_name
from curiosity_bt.agent.requester import Requester
from curiosity_bt.agent.sanitizer import sanitize
from curiosity_bt.agent.schema import reply_schema
from curiosity_bt.config.schema import Config
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.planner import Decision, Setback

Checked = TypeVar("Checked")


class _GaveOut(Exception):
    def __init__(self, reason: str, **details: Any) -> None:
        super().__init__(reason)
        self.details = details


class Deliberation:
    """Make it within the event loop that runs it."""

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
        self._requester = Requester(config, client, meter, on_retry=self._retry)
        self._meter = meter
        self._tell = tell
        self._director = Director(config.agent.banned_phrases)
        self._rejections = 0
        self._retries = 0
        self._last_trouble = ""

    async def run(self, situation: str) -> None:
        """Tells each setback, and last a decision or a setback with no retry. Ends within the deadline."""
        deadline_s = self._config.llm.deadline_s
        try:
            self._tell(await asyncio.wait_for(self._decide(situation), deadline_s))
        except asyncio.TimeoutError:
            reason = f"The model timed out: no usable reply in {deadline_s:g} s (llm.deadline_s)."
            self._report(f"{reason} {self._last_trouble}".strip(), retry=False, prompt=situation)
        except _GaveOut as error:
            self._report(str(error), retry=False, prompt=situation, **error.details)
        except RequestFailed as failure:
            cause = {"cause": failure.error.cause} if failure.error else {}
            self._report(str(failure), retry=False, prompt=situation, **cause)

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
            details["retries"] = self._retries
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
                details=self._with_usage(details),
            )

        return await self._ask(messages, reply_schema(self._catalogue), check)

    async def _ask(
        self, messages: Messages, schema: Schema, check: Callable[[str, Messages], Checked]
    ) -> Checked:
        """Asks until `check` accepts. A retry gives the reason alone: small models copy a rejected reply."""
        sent = messages
        while True:
            completion = await self._requester.complete(sent, schema)
            try:
                return check(_content(completion), sent)
            except Rejected as rejection:
                limit = f"llm.{limit_name(schema)}"
                cut = f" (it was cut off at the token limit, {limit})" if completion.cut_off else ""
                reason = f"The last reply was rejected: {rejection}{cut}."
                details = {"reply": completion.content, "flaw": rejection.flaw}
            if self._rejections == self._config.agent.max_retries:
                raise _GaveOut(f"{reason} No retries are left (agent.max_retries).", **details)
            self._rejections += 1
            self._retry(reason, **details)
            again = f"{messages[-1]['content']}\n{reason} {self._prompt.texts['retry']}"
            sent = [*messages[:-1], {"role": "user", "content": again}]

    def _retry(self, reason: str, next_step: str = "", /, **details: Any) -> None:
        self._retries += 1
        self._last_trouble = reason
        self._report(f"{reason} {next_step}".strip(), retry=True, **details)

    def _report(self, reason: str, *, retry: bool, **details: Any) -> None:
        self._tell(Setback(reason=reason, retry=retry, details=self._with_usage(details)))

    def _with_usage(self, details: dict[str, Any]) -> dict[str, Any]:
        learned = self._requester.adaptation.learned
        return {**details, **self._meter.report(), **({"learned": learned} if learned else {})}


def _content(completion: Completion) -> str:
    if completion.refusal:
        raise Rejected(f"the model refused ({completion.refusal:.200})")
    if completion.filtered:
        raise Rejected(f"the server's content filter stopped it (finish_reason: {completion.finish_reason})")
    if not completion.content:
        raise Rejected("its content is empty")
    return completion.content
