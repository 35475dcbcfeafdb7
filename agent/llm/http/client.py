"""One request to a Chat Completions server."""

import asyncio
import contextlib
import functools
import json
import os
import ssl
from typing import Any

import anyio
import httpx2
import openai

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.llm.http.completion import Completion, read_completion
from curiosity_bt.agent.llm.http.failure import Explainer, RequestFailed
from curiosity_bt.agent.llm.http.server_error import mapping, parse_json
from curiosity_bt.agent.llm.route import proxy_for

MAX_BODY_BYTES = 256 * 1024
_CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR")


class _ErrorResponse(openai.OpenAIError):
    """Carries an error out past the SDK, which would read all of its body, however large."""

    def __init__(self, response: httpx2.Response, raw: bytes) -> None:
        self.response, self.raw = response, raw


class Client:
    """Use it within one event loop, and close it there. The endpoint must have passed its `check`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        proxy = proxy_for(endpoint.url)
        self._explain = Explainer(endpoint, proxy)
        is_https = endpoint.url.lower().startswith("https")
        try:
            transport = httpx2.AsyncHTTPTransport(
                proxy=proxy.url if proxy else None,
                verify=_ssl_context(*(os.environ.get(name) for name in _CERTIFICATES if is_https)),
            )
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
            self._completions = (
                self._sdk.chat.completions.with_streaming_response
            )  # The first use imports it.
        except OSError as error:
            raise RequestFailed(f"The certificates in SSL_CERT_FILE cannot be read: {error}.") from None
        except httpx2.InvalidURL:
            names = f"OPENAI_BASE_URL or {proxy.variable}" if proxy else "OPENAI_BASE_URL"
            raise RequestFailed(f"The host in {names} is not valid.") from None

    async def warm_up(self) -> None:
        """The HTTP library imports its event loop's driver at first use. That is no part of a latency."""
        await anyio.sleep(0)

    async def aclose(self) -> None:
        await self._sdk.close()

    async def complete(self, body: dict[str, Any], *, timeout_s: float) -> Completion:
        """Raises `RequestFailed`. The timeout bounds the whole request, however slowly its bytes drip."""
        request = self._completions.create(model=body["model"], messages=body["messages"], extra_body=body)
        response, text = await self._fetch(request, timeout_s)
        status, parsed = response.status_code, parse_json(text)
        answer = mapping(parsed)
        error = mapping(answer.get("choices")).get("error") or answer.get("error")
        if mapping(error).get("code") == "json_validate_failed":
            # Groq sends a reply that is not valid as an error. It is checked like any other.
            return Completion(content=self._clean(str(mapping(error).get("failed_generation") or "")))
        completion = read_completion(answer, self._clean) if response.is_success else None
        if completion is None:
            if not response.is_success or error or any(answer.get(name) for name in ("detail", "message")):
                raise self._explain.refused(status, response.headers, text)
            raise self._explain.no_completion(text, is_json=parsed is not None)
        if completion.broken_off or (error and not completion.content):
            said = json.dumps({"error": error or "it broke off its reply"})
            raise self._explain.refused(status, response.headers, said, partial=completion)
        return completion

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
            raise self._explain.timed_out(timeout_s) from None
        except Exception as error:  # Also the HTTP library's own, which pass the SDK while a body is read.
            raise self._explain.lost(error.__cause__ or error) from None
        if response.is_success and len(raw) > MAX_BODY_BYTES:
            raise RequestFailed(f"The reply is larger than the limit of {MAX_BODY_BYTES // 1024} kB.")
        return response, raw.decode("utf-8-sig", "replace")

    def _clean(self, text: str) -> str:
        """Without the key, and without the lone surrogates that JSON can carry and UTF-8 cannot."""
        return self.endpoint.scrub(text).encode("utf-8", "replace").decode()


@functools.lru_cache(maxsize=4)
def _ssl_context(*certificates: str | None) -> ssl.SSLContext:
    """Making one takes longer than the rest of a request. With no arguments, it ignores the environment."""
    return httpx2.create_ssl_context(trust_env=bool(certificates))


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
