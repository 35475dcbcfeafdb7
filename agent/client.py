"""One request to a Chat Completions server, and what its many failures mean."""

import asyncio
import json
import re
from dataclasses import dataclass
from typing import Any

import openai

from curiosity_bt.agent.prompt import Messages
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.schema import Llm

MAX_BODY_BYTES = 256 * 1024

_ADVICE = {
    400: "Check llm.model, llm.response_format, llm.token_limit_field and the sampling values.",
    401: "Check OPENAI_API_KEY.",
    403: "Check that the key may use this model.",
    404: "Check llm.model or OPENAI_MODEL, and that OPENAI_BASE_URL ends in /v1.",
}


class RequestFailed(Exception):
    """No completion came. `transient` says whether trying again can help."""

    def __init__(self, reason: str, *, transient: bool = False, wait_s: float | None = None) -> None:
        super().__init__(reason)
        self.transient = transient
        self.wait_s = wait_s


@dataclass(frozen=True, kw_only=True)
class Completion:
    content: str | None
    refusal: str | None
    cut_off: bool
    tokens: dict[str, int]
    """Prompt, completion and cached tokens, as far as the server tells."""


def request_body(llm: Llm, messages: Messages, schema: dict[str, Any] | None) -> dict[str, Any]:
    """A request for a choice, or with no schema for a thought."""
    body: dict[str, Any] = {"model": llm.model, "messages": messages}
    body[llm.token_limit_field] = llm.choice_tokens if schema else llm.thought_tokens
    if schema and llm.response_format == "json_schema":
        named = {"name": "decision", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    elif schema and llm.response_format == "json_object":
        body["response_format"] = {"type": "json_object"}
    body.update(
        llm.model_dump(include={"temperature", "top_p", "seed", "reasoning_effort"}, exclude_none=True)
    )
    return body


class Client:
    """Use it within one event loop, and close it there."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # The SDK insists on a key even for a local server. Retries and time limits are ours.
        self._sdk = openai.AsyncOpenAI(
            api_key=endpoint.api_key or "unused", base_url=endpoint.url, max_retries=0, timeout=None
        )

    async def aclose(self) -> None:
        await self._sdk.close()

    async def complete(self, body: dict[str, Any], *, timeout_s: float) -> Completion:
        """Raises `RequestFailed`. The timeout bounds the whole request, however slowly its bytes drip."""
        host = self._endpoint.host
        try:
            raw = await asyncio.wait_for(self._fetch(body), timeout_s)
        except asyncio.TimeoutError:
            reason = f"The model at {host} timed out: no answer in {timeout_s:g} s (llm.timeout_s)."
            raise RequestFailed(reason, transient=True) from None
        except openai.APIStatusError as error:
            raise self._refused(error) from None
        except RequestFailed:
            raise
        except Exception as error:  # Also the HTTP library's own, which pass the SDK while a body is read.
            cause = self._endpoint.scrub(str(error.__cause__ or error))
            reason = f"The connection to the model at {host} failed: {cause:.200}. Is the server running?"
            raise RequestFailed(reason, transient=True) from None
        return self._parse(raw)

    async def _fetch(self, body: dict[str, Any]) -> bytes:
        raw = b""
        async with self._sdk.chat.completions.with_streaming_response.create(**body) as response:
            async for chunk in response.iter_bytes():
                raw += chunk
                if len(raw) > MAX_BODY_BYTES:
                    raise RequestFailed(f"The reply is larger than the limit of {MAX_BODY_BYTES // 1024} kB.")
        return raw

    def _refused(self, error: openai.APIStatusError) -> RequestFailed:
        status = error.status_code
        said = error.body.get("message") if isinstance(error.body, dict) else error.body
        # OpenAI quotes the ends of a wrong key around asterisks.
        detail = re.sub(r"\S+\*{4}\S*", "[key]", self._endpoint.scrub(str(said or "no details"))[:300])
        reason = f"The model at {self._endpoint.host} answered HTTP {status}: {detail.rstrip('. ')}."
        retry_after = error.response.headers.get("retry-after", "")
        return RequestFailed(
            f"{reason} {_ADVICE.get(status, '')}".strip(),
            transient=(status in (408, 409, 429) or status >= 500) and error.code != "insufficient_quota",
            wait_s=float(retry_after) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after) else None,
        )

    def _parse(self, raw: bytes) -> Completion:
        try:
            body = json.loads(raw)
            choice = body["choices"][0]
            content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            what = "an HTML page" if raw.lstrip().startswith(b"<") else "something else"
            raise RequestFailed(
                f"The server at {self._endpoint.host} sent {what} in place of a chat completion. "
                "Check OPENAI_BASE_URL."
            ) from None
        usage = _mapping(body.get("usage"))
        counts = {
            "prompt": usage.get("prompt_tokens"),
            "completion": usage.get("completion_tokens"),
            "cached": _mapping(usage.get("prompt_tokens_details")).get("cached_tokens"),
        }
        return Completion(
            content=self._text(content),
            refusal=self._text(refusal),
            cut_off=choice.get("finish_reason") == "length",
            tokens={
                name: count for name, count in counts.items() if type(count) is int and 0 <= count < 2**40
            },
        )

    def _text(self, value: object) -> str | None:
        if not isinstance(value, str):
            return None
        return self._endpoint.scrub(value).encode("utf-8", "replace").decode()


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
