"""Checks each reply before anything runs: its reasoning, its form, and banned phrases."""

import json
import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from curiosity_bt.tracing.text import shortened

MAX_TEXT_LENGTH = 2000
MAX_CHOICE_FIELDS = 64
MOST_CHOICES = 1000
MAX_THOUGHT_LINES = 4
_SHORTEST_REASONING = 3
_FENCE = re.compile(r"```[a-zA-Z]*\s*(?=\{)")
_OBJECT = re.compile(r'\{\s*"')
_THINKING = re.compile(r"<(think|thinking|thought)>|\[THINK\]|<\|channel\|>analysis")
_END_OF_THINKING = re.compile(
    r"</(think|thinking|thought)>|\[/THINK\]|<\|channel\|>final.{0,40}?<\|message\|>"
)
_DECODER = json.JSONDecoder(strict=False, parse_constant=str)
_CHOICE_IN_THOUGHT = re.compile(r"""["'](choice|subtree)["']\s*:""")

Flaw = Literal["format", "missing_thought", "banned_phrase"]


class Rejected(Exception):
    """A reply that must be asked for again. The message is written for the model."""

    def __init__(self, reason: str, flaw: Flaw = "format") -> None:
        super().__init__(reason)
        self.flaw = flaw


@dataclass(frozen=True)
class ModelReply:
    """A well-formed reply, with a plan or choices. Each of those names a subtree, and is not yet checked."""

    observation: str
    hypothesis: str
    plan: str | None
    choices: tuple[dict[str, Any], ...]
    """That of `choice`, and then those of `then`."""
    require: Any = None
    steps_over: int = 0
    """How many steps of `then` were dropped, where only one may run."""


class ReplyChecker:
    def __init__(self, banned_phrases: Sequence[str]) -> None:
        self._banned = banned_phrases

    def check_reply(
        self, content: str, *, thought: str | None = None, takes_a_plan: bool = False
    ) -> ModelReply:
        """Raises `Rejected`. After a first pass, its `thought` may stand for the hypothesis."""
        reply = _json_object(_without_thinking(content))
        observation, hypothesis = reply.get("observation", ""), reply.get("hypothesis") or thought
        if not isinstance(observation, str) or not isinstance(hypothesis, str | None):
            raise Rejected('"observation" and "hypothesis" must be text')
        plan, then = reply.get("plan") if takes_a_plan else None, reply.get("then") or []
        if isinstance(plan, list) and all(isinstance(line, str) for line in plan):
            plan = "\n".join(plan)
        if takes_a_plan and (plan or "choice" not in reply) and not (plan and isinstance(plan, str)):
            raise Rejected('"plan" must be one text, with a step on each line')
        if takes_a_plan and not (plan or (isinstance(then, list) and len(then) <= MOST_CHOICES)):
            raise Rejected(f'"then" must be a list of {MOST_CHOICES} choices at most')
        choices = [] if plan else [_choice(reply.get("choice"), '"choice"')]
        if takes_a_plan and not plan:
            choices += [_choice(each, 'each step of "then"') for each in then]
        if hypothesis is None or not _is_reasoning(hypothesis):
            raise Rejected('"hypothesis" holds no reasoning', "missing_thought")
        values = (str(value) for each in choices for value in each.values())
        self._check_phrases(" ".join([observation, hypothesis, plan or "", *values]))
        return ModelReply(
            _clean(observation),
            _clean(hypothesis),
            plan.encode("utf-8", "replace").decode() if plan else None,
            tuple({_clean(name)[:80]: _flat(value) for name, value in each.items()} for each in choices),
            reply.get("require"),
            steps_over=len(then) if isinstance(then, list) and not takes_a_plan else 0,
        )

    def check_thought(self, content: str) -> str:
        """The first pass's thought, cut to its first lines. Raises `Rejected`."""
        thought = _without_thinking(content)
        if not _is_reasoning(thought):
            raise Rejected("the thought is empty", "missing_thought")
        if _CHOICE_IN_THOUGHT.search(thought):
            raise Rejected("the thought must hold no choice and no JSON")
        self._check_phrases(thought)
        lines = [line.strip() for line in thought.splitlines() if line.strip()]
        return _clean("\n".join(lines[:MAX_THOUGHT_LINES]))

    def _check_phrases(self, text: str) -> None:
        for phrase in self._banned:
            if _folded(phrase) in _folded(text):
                raise Rejected(f'the phrase "{phrase}" is not allowed', "banned_phrase")


def _choice(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict) or not isinstance(value.get("subtree"), str):
        raise Rejected(f'{where} must be an object with a "subtree" name')
    choice = {name: each for name, each in value.items() if each is not None}
    if not choice["subtree"].strip() or len(choice) > MAX_CHOICE_FIELDS:
        raise Rejected(f"{where} must hold the name of one subtree, and its parameters")
    return choice


def _without_thinking(content: str) -> str:
    """Drops a block such as `<think>`. Some chat templates open it themselves, so only its end is sent."""
    text = content.strip().removeprefix("\ufeff")
    if not text.startswith("{") and (end := _END_OF_THINKING.search(text)):
        return text[end.end() :].strip()
    return "" if _THINKING.match(text) else text


def _json_object(text: str) -> dict[str, Any]:
    """The one object in the text, which may stand in a code fence or between sentences."""
    if not text.startswith("{"):
        if fenced := _FENCE.search(text):
            text = text[fenced.end() :]
        elif opening := _OBJECT.search(text):
            text = text[opening.start() :]
        else:
            raise Rejected("the reply is not JSON")
    try:
        reply, end = _DECODER.raw_decode(text)
    except (ValueError, RecursionError) as error:
        raise Rejected("the JSON is broken or cut off") from error
    if _OBJECT.search(text, end):
        raise Rejected("the reply is not one JSON object")
    return dict(reply)


def _is_reasoning(text: str) -> bool:
    return sum(map(str.isalnum, text)) >= _SHORTEST_REASONING


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _clean(text: str) -> str:
    """Bounded, and without the lone surrogates that JSON can carry and UTF-8 cannot."""
    return shortened(text.strip(), MAX_TEXT_LENGTH).encode("utf-8", "replace").decode()


def _flat(value: Any) -> Any:
    """A value that a line of the Trace can hold: a bounded scalar."""
    if isinstance(value, list | dict):
        return f"<{type(value).__name__}>" if value else None
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, int) and abs(value) > 2**53:
        return _clean(str(value))
    return _clean(value) if isinstance(value, str) else value
