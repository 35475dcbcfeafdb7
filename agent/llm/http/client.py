"""One request to a Chat Completions server."""

import asyncio
import json
import logging
from collections.abc import Awaitable
from typing import Any

import anyio
import httpx2
import openai

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.llm.http.completion import Completion, read_completion
from curiosity_bt.agent.llm.http.failure import Explainer, RequestFailed
from curiosity_bt.agent.llm.http.server_error import mapping, parse_json
from curiosity_bt.agent.llm.route import MAX_BODY_BYTES, Route


class Client:
    """Use it in `async with`. The endpoint must have passed its `check`."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint, self._url = endpoint, httpx2.URL(endpoint.url)
        route = Route(self._url)
        self._explain = Explainer(endpoint, route.proxy_variable)
        # The SDK insists on a key even for a local server. Its retries go by the status alone, so they would
        # repeat a spent quota and miss an error inside a 200. Its timeout starts anew with each byte.
        self._sdk = openai.AsyncOpenAI(
            api_key=endpoint.api_key or "unused",
            base_url=self._url,
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAsyncHttpxClient(transport=route),
        )

    async def __aenter__(self) -> "Client":
        await anyio.sleep(0)  # This imports the event loop's driver, which is no part of a latency.
        logging.getLogger("httpx2").addFilter(_without_credentials)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._sdk.close()

    async def complete(self, body: dict[str, Any], *, timeout_s: float) -> Completion:
        """Raises `RequestFailed`. The timeout bounds the whole request, however slowly its bytes drip."""
        request = self._sdk.post(self._url_of("chat/completions"), body=body, cast_to=httpx2.Response)
        response, text = await self._fetch(request, timeout_s)
        answer = mapping(parsed := parse_json(text))
        error = mapping(answer.get("choices")).get("error") or answer.get("error")
        if mapping(error).get("code") == "json_validate_failed":
            # Groq sends a reply that is not valid as an error. It is checked like any other.
            return Completion(content=self._clean(str(mapping(error).get("failed_generation") or "")))
        completion = read_completion(answer, self._clean) if response.is_success else None
        if completion is None:
            if not response.is_success or error or any(answer.get(name) for name in ("detail", "message")):
                raise self._explain.refused(response, text)
            raise self._explain.no_completion(text, is_json=parsed is not None)
        if completion.broken_off or (error and not completion.content):
            said = json.dumps({"error": error or "it broke off its reply"})
            raise self._explain.refused(response, said, partial=completion)
        return completion

    async def models(self, *, timeout_s: float) -> list[str]:
        """The names of the server's models, or none if it does not tell."""
        try:
            _, text = await self._fetch(
                self._sdk.get(self._url_of("models"), cast_to=httpx2.Response), timeout_s
            )
        except RequestFailed:
            return []
        listed = mapping(parse_json(text)).get("data")
        names = [mapping(each).get("id") for each in listed] if isinstance(listed, list) else []
        return [self._clean(name)[:200] for name in names if isinstance(name, str)]

    async def _fetch(
        self, request: Awaitable[httpx2.Response], timeout_s: float
    ) -> tuple[httpx2.Response, str]:
        try:
            response = await asyncio.wait_for(request, timeout_s)
        except openai.APIStatusError as error:
            response = error.response
        except asyncio.TimeoutError:
            raise self._explain.timed_out(timeout_s) from None
        except Exception as error:  # Also what passes the SDK, such as a header that cannot be encoded.
            raise self._explain.lost(error.__cause__ or error) from None
        if response.is_success and len(response.content) > MAX_BODY_BYTES:
            raise RequestFailed(f"The reply is larger than the limit of {MAX_BODY_BYTES // 1024} kB.")
        return response, response.content.decode("utf-8-sig", "replace")

    def _url_of(self, path: str) -> str:
        """The SDK would put the path after the query."""
        base, mark, query = self._url.raw_path.decode().partition("?")
        return str(self._url.copy_with(raw_path=f"{base.rstrip('/')}/{path}{mark}{query}".encode()))

    def _clean(self, text: str) -> str:
        """Without credentials, and without the lone surrogates that JSON can carry and UTF-8 cannot."""
        return self.endpoint.scrub(text).encode("utf-8", "replace").decode()


def _without_credentials(record: logging.LogRecord) -> bool:
    """The HTTP library logs each URL whole."""
    if isinstance(record.args, tuple):
        record.args = tuple(
            each.copy_with(userinfo=b"", query=None) if isinstance(each, httpx2.URL) else each
            for each in record.args
        )
    return True
