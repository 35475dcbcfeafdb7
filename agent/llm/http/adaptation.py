"""Fits the settings that are `auto` to a server, by what it refuses."""

import re
from collections.abc import Sequence
from typing import Any

from curiosity_bt.agent.llm.http.completion import Completion
from curiosity_bt.agent.llm.http.failure import RequestFailed
from curiosity_bt.agent.llm.http.request import FIRST_TRIED, Schema, limit_name, request_body, setting
from curiosity_bt.agent.llm.http.server_error import ServerError
from curiosity_bt.agent.llm.prompt import Messages
from curiosity_bt.agent.planner import PlannerError
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.llm import SAMPLING, Llm
from curiosity_bt.rover.reason import Reason

LEARNED: dict[tuple[str, str], dict[str, Any]] = {}
"""The values that each address and model took. They last for the process, so one mission finds them."""

_FEWEST_TOKENS = 250
_RAISED_TOKENS = (25_000, 50_000)  # The first is what OpenAI advises to leave for reasoning.
_NEXT = {
    "json_schema": "json_object",
    "json_object": "none",
    "max_completion_tokens": "max_tokens",
    "max_tokens": "max_completion_tokens",
    "system": "user",
}
_FORMAT = r"response.?(format|mime)|json.?(object|mode)|schema|structured.output|grammar|requested parameters"
_ROLE = (
    r"(system|developer)\W+(role|message|prompt|instruction)|role.{0,60}system|roles must alternate"
    r"|only user and assistant"
)
_PICTURES = r"image|vision|multi.?modal|mmproj|content.{0,40}(must|should) be a.{0,8} string|unmarshal array"
_TAKES_NO_PICTURES = (
    "This server or model refuses pictures. Set llm.images to 0, or choose a model that can see."
)
_PERHAPS_PICTURES = "It may also refuse pictures: try llm.images: 0."
_NO_ROOM = (
    "Give the model a larger context or token allowance, or lower agent.memory or llm.reasoning_effort."
)
_NO_BUDGET = "llm.token_budget leaves no room for a higher one."
_REASON_LESS = "Lower llm.reasoning_effort, or set a higher limit."
_NO_CLUE = (
    "Check llm.model, llm.response_format, llm.token_limit_field, llm.extra_body and the sampling values."
)


class Adaptation:
    """Serves one decision. A value is learned only once the server has answered a request that held it."""

    def __init__(self, config: Config, url: str) -> None:
        self._config = config
        self.pictures: Sequence[bytes] = ()
        """What each request of this decision holds."""
        self._server = (url, config.llm.model)
        known = LEARNED.get(self._server, {})
        self.learned = {name: value for name, value in known.items() if getattr(config.llm, name) == "auto"}
        self._on_trial: dict[str, Any] = {}
        self._too_few: dict[str, int] = {}
        self._was_halved: set[str] = set()

    def body(self, messages: Messages, schema: Schema, room: float) -> dict[str, Any]:
        """`room` is what the token budget leaves for the reply. A limit that was raised stays within it."""
        llm, name = self._llm, limit_name(schema)
        if getattr(self._config.llm, name) == "auto" and setting(llm, name) > max(room, FIRST_TRIED[name]):
            llm = llm.model_copy(update={name: max(room, FIRST_TRIED[name])})
        return {**request_body(llm, messages, schema, self.pictures), **llm.extra_body}

    def raise_limit(self, completion: Completion, schema: Schema, room: float) -> tuple[str, str] | None:
        """If reasoning used up a limit that is `auto`, raises it, and says why and to what."""
        name = limit_name(schema)
        if not completion.starved or getattr(self._config.llm, name) != "auto":
            return None
        trouble = f"The model's reasoning used up the token limit (llm.{name})."
        self._too_few[name] = limit = setting(self._llm, name)
        higher = next((each for each in _RAISED_TOKENS if each > limit), None)
        if higher and room > limit and name not in self._was_halved:
            self._on_trial[name] = higher
            return trouble, f"Trying llm.{name}: {min(higher, room)}."
        advice = _NO_BUDGET if room <= limit else _NO_ROOM if higher else _REASON_LESS
        # The server did its part, so a campaign must count this against the model.
        details = {"reply": completion.content, "flaw": "format"}
        raise PlannerError(Reason("reply_rejected", f"{trouble} {advice}"), details)

    def refused(self, failure: RequestFailed, schema: Schema) -> str | None:
        """Changes what the error blames, and says what. None if it blames no part of the request.

        Raises `RequestFailed` if the user set that part, or no value is left to try.
        """
        if (error := failure.error) is None:
            return None
        may_be_pictures = self.pictures and error.cause in ("other", "not_found", "passing")
        if may_be_pictures and re.search(_PICTURES, error.clues):
            raise failure.followed_by(_TAKES_NO_PICTURES)
        no_clue = f"{_NO_CLUE} {_PERHAPS_PICTURES}" if self.pictures else _NO_CLUE
        name = self._blamed(error, schema)
        is_unexplained = name is None and error.cause == "other" and error.status in (400, 422)
        if is_unexplained:  # Azure and some gateways give no reason when they refuse a schema.
            if not (schema and self._config.llm.response_format == "auto" and self._next("response_format")):
                raise failure.followed_by(no_clue)
            name = "response_format"
        if name is None:
            return None
        if getattr(self._config.llm, name, None) != "auto":
            source = self._config.source_of(f"llm.{name}")
            remedy = "Set it to auto to have it adapted." if name in FIRST_TRIED else "Change or remove it."
            raise failure.followed_by(f"llm.{name} is set by {source}, so it is kept. {remedy}")
        if (value := self._next(name)) is None:
            raise failure.followed_by(_NO_ROOM if error.cause == "too_long" else no_clue)
        self._on_trial[name] = value
        return f"Trying llm.{name}: {value}."

    def answered(self, completion: Completion) -> None:
        # Ollama ignores max_completion_tokens, and says nothing.
        if completion.fingerprint == "fp_ollama" and self._config.llm.token_limit_field == "auto":
            self._on_trial["token_limit_field"] = "max_tokens"
        if self._on_trial:
            self.learned = {**self.learned, **self._on_trial}
            LEARNED[self._server] = {**LEARNED.get(self._server, {}), **self._on_trial}
            self._on_trial = {}

    @property
    def _llm(self) -> Llm:
        return self._config.llm.model_copy(update={**self.learned, **self._on_trial})

    def _blamed(self, error: ServerError, schema: Schema) -> str | None:
        """The setting behind the part of the request that the error names first."""
        if error.cause != "other":
            return limit_name(schema) if error.cause == "too_long" else None
        llm = self._llm
        signs = {"token_limit_field": setting(llm, "token_limit_field")}
        if schema and llm.response_format != "none":
            signs["response_format"] = _FORMAT
        if llm.system_role != "user":
            signs["system_role"] = _ROLE
        signs.update({name: rf"\b{name}\b" for name in SAMPLING if getattr(llm, name) is not None})
        extra = llm.model_dump(mode="json")["extra_body"]
        signs.update({f"extra_body.{name}": rf"\b{re.escape(name.lower())}\b" for name in extra})
        places = {
            name: found.start() for name, sign in signs.items() if (found := re.search(sign, error.clues))
        }
        return min(places, key=places.__getitem__, default=None)

    def _next(self, name: str) -> Any:
        value = setting(self._llm, name)
        # Halving needs no figures from the error, and leaves the prompt room to grow.
        if isinstance(value, int):
            self._was_halved.add(name)
            return value // 2 if value // 2 > self._too_few.get(name, _FEWEST_TOKENS - 1) else None
        return None if name == "token_limit_field" and name in self._on_trial else _NEXT.get(value)
