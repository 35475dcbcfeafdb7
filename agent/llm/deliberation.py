"""One decision of the model: its one or two passes, and their retries."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, TypeVar

from curiosity_bt.agent.llm.http.client import Client
from curiosity_bt.agent.llm.http.completion import Completion
from curiosity_bt.agent.llm.http.failure import RequestFailed
from curiosity_bt.agent.llm.http.meter import Meter
from curiosity_bt.agent.llm.http.request import Schema, limit_name
from curiosity_bt.agent.llm.http.requester import BudgetSpent, Requester
from curiosity_bt.agent.llm.prompt import Messages, Prompt, pictures_line
from curiosity_bt.agent.llm.reply_checker import Rejected, ReplyChecker
from curiosity_bt.agent.llm.sanitizer import checked_plan, sanitize, sanitize_checks
from curiosity_bt.agent.llm.schema import reply_schema
from curiosity_bt.agent.pictures import for_a_model
from curiosity_bt.agent.planner import Briefing, Decision, PlannerError
from curiosity_bt.behaviors.readings import with_marks_of
from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.payloads import Change
from curiosity_bt.tracing.text import counted
from curiosity_bt.trees.catalogue import Catalogue

Checked = TypeVar("Checked")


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
        on_retry: Callable[[PlannerError], None],
    ) -> None:
        self._config = config
        self._catalogue = catalogue
        self._prompt = prompt
        self._requester = Requester(config, client, meter, on_retry=self._retry)
        self._meter = meter
        self._on_retry = on_retry
        self._checker = ReplyChecker(config.agent.banned_phrases)
        self._rejections = 0
        self._retries = 0
        self._last_trouble = ""
        self._sent: dict[str, Any] = {}  # What the latest request held.
        self._pictures: list[str | None] = []

    async def run(self, briefing: Briefing) -> Decision:
        """Raises `PlannerError`. Ends within the deadline."""
        deadline_s, situation = self._config.llm.deadline_s, self._prompt.situation(briefing)
        situation += self._attach_pictures(briefing)
        try:
            return await asyncio.wait_for(self._decide(briefing, situation), deadline_s)
        except asyncio.TimeoutError:
            text = f"The model timed out: no usable reply in {deadline_s:g} s (llm.deadline_s)."
            error = PlannerError(Reason("model_timeout", f"{text} {self._last_trouble}".strip()))
        except RequestFailed as failure:
            cause = {"cause": failure.error.cause} if failure.error else {}
            code = "token_budget_spent" if isinstance(failure, BudgetSpent) else "request_failed"
            error = PlannerError(Reason(code, str(failure)), cause)
        except PlannerError as rejection:
            error = rejection
        raise PlannerError(error.reason, self._with_usage(dict(error.details)))

    def _attach_pictures(self, briefing: Briefing) -> str:
        """Returns the line that tells the model where they were taken."""
        wanted = self._config.llm.images
        latest = [each for each in briefing.captures if each.jpeg][-wanted:] if wanted else []
        self._requester.adaptation.pictures = [for_a_model(each.jpeg()) for each in latest if each.jpeg]
        self._pictures = [each.image for each in latest]
        return f"\n{pictures_line(latest)}" if latest else ""

    async def _decide(self, briefing: Briefing, situation: str) -> Decision:
        texts, thought = self._prompt.texts, None
        messages = self._prompt.opening(situation, passes=self._config.agent.passes)
        if self._config.agent.passes == 2:
            thought = await self._ask(messages, None, self._checker.check_thought)
            messages += [
                {"role": "assistant", "content": thought},
                {"role": "user", "content": texts["choose"]},
            ]

        def check(raw: str) -> Decision:
            catalogue, changes = self._catalogue, list[Change]()
            reply = self._checker.check_reply(raw, thought=thought, takes_a_plan=catalogue.takes_plans)
            if len(reply.choices) == 1:
                choice = sanitize(reply.choices[0], catalogue, self._config.agent.stand_ins)
                decision, changes = Decision(subtree=choice.subtree, params=choice.params), [*choice.changes]
            else:
                decision = Decision(plan=checked_plan(reply, catalogue, briefing.places))
            if reply.steps_over:
                dropped = counted(reply.steps_over, "later step")
                changes.append(Change("removed", "then", f"{dropped} did not run: the limit is 1"))
            require: tuple[str, ...] = ()
            if briefing.may_set_checks:
                places = with_marks_of(decision.plan, briefing.places)
                require = sanitize_checks(reply.require, self._config.robot, places, briefing.state)
            if (
                reply.require
                and not briefing.may_set_checks
                and reply.require != [str(each.check) for each in briefing.checks]
            ):
                changes.append(Change("removed", "require", "checks cannot be set or changed now"))
            details: dict[str, Any] = {"reply": raw, "retries": self._retries}
            if changes:
                details.update(
                    original=next(iter(reply.choices), None), changes=[asdict(change) for change in changes]
                )
            return replace(
                decision,
                require=require,
                observation=reply.observation,
                hypothesis=reply.hypothesis,
                thought=thought,
                details=self._with_usage(details),
            )

        return await self._ask(
            messages, reply_schema(self._catalogue, with_checks=briefing.may_set_checks), check
        )

    async def _ask(self, messages: Messages, schema: Schema, check: Callable[[str], Checked]) -> Checked:
        """Asks until `check` accepts. A retry gives the reason alone: small models copy a rejected reply."""
        sent = messages
        while True:
            self._sent = {"prompt": sent[1]["content"], **({"follow_up": sent[2:]} if sent[2:] else {})}
            completion = await self._requester.complete(sent, schema)
            try:
                return check(_content(completion))
            except Rejected as rejection:
                limit = f"llm.{limit_name(schema)}"
                cut = f" (it was cut off at the token limit, {limit})" if completion.cut_off else ""
                reason = f"The last reply was rejected: {rejection}{cut}."
                details = {"reply": completion.content, "flaw": rejection.flaw}
            if self._rejections == self._config.agent.max_retries:
                raise PlannerError(
                    Reason("reply_rejected", f"{reason} No retries are left (agent.max_retries)."), details
                )
            self._rejections += 1
            self._retry(reason, **details)
            again = f"{messages[-1]['content']}\n{reason} {self._prompt.texts['retry']}"
            sent = [*messages[:-1], {"role": "user", "content": again}]

    def _retry(self, text: str, next_step: str = "", /, **details: Any) -> None:
        self._retries += 1
        self._last_trouble = text
        reason = Reason("request_failed" if next_step else "reply_rejected", f"{text} {next_step}".strip())
        self._on_retry(PlannerError(reason, self._with_usage(details), retry=True))

    def _with_usage(self, details: dict[str, Any]) -> dict[str, Any]:
        learned = self._requester.adaptation.learned
        details = {**details, "pictures": self._pictures} if self._pictures else details
        return {**self._sent, **details, **self._meter.report(), **({"learned": learned} if learned else {})}


def _content(completion: Completion) -> str:
    if completion.refusal:
        raise Rejected(f"the model refused ({completion.refusal:.200})")
    if completion.filtered:
        raise Rejected(f"the server's content filter stopped it (finish_reason: {completion.finish_reason})")
    if not completion.content:
        raise Rejected("its content is empty")
    return completion.content
