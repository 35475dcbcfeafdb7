"""Fits the settings that are `auto` to a server, by what it refuses."""

import re
from collections.abc import Sequence
from typing import Any

from curiosity_bt.agent.llm.http.completion import Completion
from curiosity_bt.agent.llm.http.request import FIRST_TRIED, Schema, limit_name, request_body, setting
from curiosity_bt.agent.llm.http.server_error import ServerError
from curiosity_bt.agent.llm.prompt import Messages
from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.llm import SAMPLING, Llm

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
_REASON_LESS = "Lower llm.reasoning_effort, or set a higher limit."
_NO_CLUE = (
    "Check llm.model, llm.response_format, llm.token_limit_field, llm.extra_body and the sampling values."
)


class CannotAdapt(Exception):
    """The message says what the user can change."""


class Adaptation:
    """Serves one decision. A value is learned only once the server has answered a request that held it.

    No value is tried twice, so the attempts end.
    """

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

    def starved(self, schema: Schema, room: float) -> str | None:
        """Raises the limit, and says to what. None if the user set it. Raises `CannotAdapt` if it cannot."""
        name = limit_name(schema)
        if getattr(self._config.llm, name) != "auto":
            return None
        self._too_few[name] = limit = setting(self._llm, name)
        higher = next((each for each in _RAISED_TOKENS if each > limit), None)
        if room <= limit:
            raise CannotAdapt("llm.token_budget leaves no room for a higher one.")
        if higher is None or name in self._was_halved:
            raise CannotAdapt(_REASON_LESS if higher is None else _NO_ROOM)
        self._on_trial[name] = higher
        return f"llm.{name}: {min(higher, room)}"

    def refused(self, error: ServerError, schema: Schema) -> str | None:
        """Changes what the error blames, and says what. None if it blames no part of the request.

        Raises `CannotAdapt` if the user set that part, or no value is left to try.
        """
        if (
            self.pictures
            and error.cause in ("other", "not_found", "passing")
            and re.search(_PICTURES, error.clues)
        ):
            raise CannotAdapt(_TAKES_NO_PICTURES)
        no_clue = f"{_NO_CLUE} {_PERHAPS_PICTURES}" if self.pictures else _NO_CLUE
        name = self._blamed(error, schema)
        is_unexplained = name is None and error.cause == "other" and error.status in (400, 422)
        if is_unexplained:  # Azure and some gateways give no reason when they refuse a schema.
            if not (schema and self._config.llm.response_format == "auto" and self._next("response_format")):
                raise CannotAdapt(no_clue)
            name = "response_format"
        if name is None:
            return None
        if getattr(self._config.llm, name, None) != "auto":
            source = self._config.source_of(f"llm.{name}")
            remedy = "Set it to auto to have it adapted." if name in FIRST_TRIED else "Change or remove it."
            raise CannotAdapt(f"llm.{name} is set by {source}, so it is kept. {remedy}")
        if (value := self._next(name)) is None:
            raise CannotAdapt(_NO_ROOM if error.cause == "too_long" else no_clue)
        self._on_trial[name] = value
        return f"llm.{name}: {value}"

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
