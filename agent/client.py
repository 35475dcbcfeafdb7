"""One request to a Chat Completions server, and what to tell the user when it fails."""

import asyncio
import contextlib
import json
import os
import re
from collections.abc import Mapping
from typing import Any

import httpx2
import openai

from curiosity_bt.agent.completion import Completion, read_completion
from curiosity_bt.agent.server_error import ServerError, mapping, parse_json, read_error
from curiosity_bt.config.endpoint import Endpoint
from curiosity_bt.config.route import proxy_for

MAX_BODY_BYTES = 256 * 1024

_SDK_VARIABLES = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS")


class RequestFailed(Exception):
    """No usable completion came. `transient` says whether sending the same again can help."""

    def __init__(
        self,
        reason: str,
        *,
        transient: bool = False,
        error: ServerError | None = None,
        partial: Completion | None = None,
    ) -> None:
        super().__init__(reason)
        self.transient = transient
        self.error = error
        """What the server said, if it answered with an error."""
        self.partial = partial
        """A reply that was broken off. Its tokens were used all the same."""

    def followed_by(self, sentence: str) -> "RequestFailed":
        return RequestFailed(f"{self} {sentence}", error=self.error)


class _ErrorResponse(openai.OpenAIError):
    """Carries an error out past the SDK, which would read all of its body, however large."""

    def __init__(self, response: httpx2.Response, raw: bytes) -> None:
        self.response, self.raw = response, raw


class Client:
    """Use it within one event loop, and close it there. The endpoint must have passed its `check`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._proxy = proxy_for(endpoint.url)
        try:
            # Here `trust_env` means SSL_CERT_FILE and SSL_CERT_DIR.
            transport = httpx2.AsyncHTTPTransport(
                proxy=self._proxy.url if self._proxy else None,
                trust_env=endpoint.url.lower().startswith("https"),
            )
        except OSError as error:
            raise RequestFailed(f"The certificates in SSL_CERT_FILE cannot be read: {error}.") from None
        http = openai.DefaultAsyncHttpxClient(transport=transport, event_hooks={"response": [_intercept]})
        # The SDK insists on a key even for a local server. Retries and time limits are ours, since each
        # retry goes into the Trace, and some servers ask for one only in the body.
        self._sdk = openai.AsyncOpenAI(
            api_key=endpoint.api_key or "unused",
            base_url=endpoint.url,
            max_retries=0,
            timeout=None,
            http_client=http,
        )

    async def aclose(self) -> None:
        await self._sdk.close()

    async def complete(self, body: dict[str, Any], *, timeout_s: float) -> Completion:
        """Raises `RequestFailed`. The timeout bounds the whole request, however slowly its bytes drip."""
        request = self._sdk.chat.completions.with_streaming_response.create(
            model=body["model"], messages=body["messages"], extra_body=body
        )
        response, text = await self._fetch(request, timeout_s)
        answer = mapping(parse_json(text))
        completion = read_completion(answer, self._clean)
        if completion and completion.broken_off:
            said = mapping(answer["choices"]).get("error") or answer.get("error")
            text = json.dumps({"error": said or "it broke off its reply"})
            raise self._refused(response, text, partial=completion)
        if completion:
            return completion
        if not response.is_success or answer.get("error") or answer.get("object") == "error":
            raise self._refused(response, text)
        raise self._no_completion(text, is_json=parse_json(text) is not None)

    async def models(self, *, timeout_s: float) -> list[str]:
        """The names of the server's models, or none if it does not tell."""
        try:
            _, text = await self._fetch(self._sdk.models.with_streaming_response.list(), timeout_s)
        except RequestFailed:
            return []
        listed = mapping(parse_json(text)).get("data")
        names = [mapping(each).get("id") for each in listed] if isinstance(listed, list) else []
        return [self._clean(name)[:200] for name in names if isinstance(name, str)]

    async def _fetch(
        self, request: contextlib.AbstractAsyncContextManager[Any], timeout_s: float
    ) -> tuple[httpx2.Response, str]:
        async def exchange() -> tuple[httpx2.Response, bytes]:
            async with request as answer:
                return answer.http_response, await _read(answer.http_response)

        try:
            response, raw = await asyncio.wait_for(exchange(), timeout_s)
        except _ErrorResponse as error:
            response, raw = error.response, error.raw
        except asyncio.TimeoutError:
            late = (
                f"The model at {self.endpoint.host} timed out: no answer in {timeout_s:g} s (llm.timeout_s)."
            )
            raise RequestFailed(_sentences(late, self._route()), transient=True) from None
        except Exception as error:  # Also the HTTP library's own, which pass the SDK while a body is read.
            raise self._lost(error.__cause__ or error) from None
        if response.is_success and len(raw) > MAX_BODY_BYTES:
            raise RequestFailed(f"The reply is larger than the limit of {MAX_BODY_BYTES // 1024} kB.")
        return response, raw.decode("utf-8-sig", "replace")

    def _lost(self, error: BaseException) -> RequestFailed:
        cause = self._clean(str(error) or type(error).__name__).rstrip(".")
        reason = f"The connection to the model at {self.endpoint.host} failed: {cause:.200}."
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            advice = "To trust your own authority, name its certificate in SSL_CERT_FILE."
            return RequestFailed(_sentences(reason, advice, self._route()))
        advice = self._route() or f"Is the server running? {self.endpoint.origin('OPENAI_BASE_URL')}"
        return RequestFailed(_sentences(reason, advice), transient=True)

    def _no_completion(self, text: str, *, is_json: bool) -> RequestFailed:
        host, first = self.endpoint.host, text.lstrip()[:1]
        if not is_json and first in ("", "{"):  # With no stated length, a lost connection looks like the end.
            return RequestFailed(f"The connection to the model at {host} ended mid-reply.", transient=True)
        what = "an HTML page" if first == "<" else "something else"
        reason = f"The server at {host} sent {what} in place of a chat completion. Check OPENAI_BASE_URL."
        return RequestFailed(_sentences(reason, self.endpoint.origin("OPENAI_BASE_URL"), self._route()))

    def _refused(
        self, response: httpx2.Response, text: str, partial: Completion | None = None
    ) -> RequestFailed:
        headers: Mapping[str, str] = response.headers
        error = read_error(response.status_code, headers, self.endpoint.scrub(text))
        # OpenAI quotes the ends of a wrong key around asterisks.
        words = re.sub(r"\S+\*{4}\S*", "[key]", self._clean(error.words)[:400]).rstrip(". ")
        how = "with an error" if response.is_success else f"HTTP {response.status_code}"
        finish = f" (finish_reason: {partial.finish_reason})" if partial else ""
        reason = f"The model at {self.endpoint.host} answered {how}: {words}{finish}."
        can_pass = error.cause in ("busy", "passing") or (error.cause == "other" and error.status == 500)
        return RequestFailed(
            _sentences(reason, *self._advice(error)),
            transient=can_pass and headers.get("x-should-retry") != "false",
            error=error,
            partial=partial,
        )

    def _advice(self, error: ServerError) -> list[str]:
        origin = self.endpoint.origin
        route = self._route() if error.status in (403, 404, 405, 407, 502, 503, 504) else ""
        match error.cause:
            case "key" if not self.endpoint.api_key:
                return ["Set OPENAI_API_KEY, in the environment or in .env."]
            case "key":
                also = [f"{name} is set, and is sent too." for name in _SDK_VARIABLES if os.environ.get(name)]
                return ["Check OPENAI_API_KEY.", origin("OPENAI_API_KEY"), *also]
            case "forbidden":
                return ["Check that the key may use this model.", origin("OPENAI_API_KEY"), route]
            case "quota":
                return ["The account's quota or credit is spent.", origin("OPENAI_API_KEY")]
            case "not_found":
                check = "Check llm.model or OPENAI_MODEL, and that OPENAI_BASE_URL ends in /v1."
                return [check, origin("OPENAI_MODEL"), origin("OPENAI_BASE_URL"), route]
            case "filter":
                return ["The server's content filter stopped the request. Word the goal in another way."]
        return [route]

    def _route(self) -> str:
        if self._proxy is None:
            return ""
        return (
            f"The request went to the proxy in {self._proxy.variable}; NO_PROXY lists the hosts that skip it."
        )

    def _clean(self, text: str) -> str:
        """Without the key, and without the lone surrogates that JSON can carry and UTF-8 cannot."""
        return self.endpoint.scrub(text).encode("utf-8", "replace").decode()


async def _intercept(response: httpx2.Response) -> None:
    """Sees each response before its body is read."""
    if response.has_redirect_location and isinstance(response.stream, httpx2.AsyncByteStream):
        await response.stream.aclose()
        response.stream = httpx2.ByteStream(b"")
    elif not response.is_success:
        raw = b""
        with contextlib.suppress(httpx2.RequestError):  # The status counts even if its body is lost.
            raw = await _read(response)
        raise _ErrorResponse(response, raw)


async def _read(response: httpx2.Response) -> bytes:
    """The body, or its start up to one byte past the limit."""
    raw = b""
    async with contextlib.aclosing(response.aiter_bytes()) as chunks:
        async for chunk in chunks:
            raw += chunk
            if len(raw) > MAX_BODY_BYTES:
                break
    return raw[: MAX_BODY_BYTES + 1]


def _sentences(*each: str) -> str:
    return " ".join(filter(None, map(str.strip, each)))
