"""What to tell the user when a request fails, and whether sending it again can help."""

import os
import re

import httpx2

from curiosity_bt.agent.llm.endpoint import Endpoint
from curiosity_bt.agent.llm.http.completion import Completion
from curiosity_bt.agent.llm.http.server_error import ServerError, read_error

_SDK_VARIABLES = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS")
_PROXY_STATUSES = (403, 404, 405, 407, 502, 503, 504)


class RequestFailed(Exception):
    """No usable completion came. `transient` says whether sending the same again can help."""

    def __init__(
        self,
        *sentences: str,
        transient: bool = False,
        error: ServerError | None = None,
        partial: Completion | None = None,
    ) -> None:
        super().__init__(" ".join(filter(None, sentences)))
        self.transient = transient
        self.error = error
        """What the server said, if it answered with an error."""
        self.partial = partial
        """A reply that was broken off. Its tokens were used all the same."""

    def followed_by(self, sentence: str) -> "RequestFailed":
        return RequestFailed(str(self), sentence, error=self.error)


class Explainer:
    """Words the failures of one endpoint. Each names the cause, and the variable that may be behind it."""

    def __init__(self, endpoint: Endpoint, proxy_variable: str) -> None:
        self._endpoint = endpoint
        self._model = f"model at {endpoint.host}"
        self._address = endpoint.origin("OPENAI_BASE_URL")
        route = f"The request went to the proxy in {proxy_variable}; NO_PROXY lists the hosts that skip it."
        self._route = route if proxy_variable else ""

    def timed_out(self, timeout_s: float) -> RequestFailed:
        reason = f"The {self._model} timed out: no answer in {timeout_s:g} s (llm.timeout_s)."
        return RequestFailed(reason, self._route, transient=True)

    def lost(self, error: BaseException) -> RequestFailed:
        cause = self._endpoint.scrub(str(error) or type(error).__name__, is_error=True).rstrip(".")
        reason = f"The connection to the {self._model} failed: {cause:.200}."
        if "CERTIFICATE_VERIFY_FAILED" in cause:
            advice = "To trust your own authority, name its certificate in SSL_CERT_FILE."
            return RequestFailed(reason, advice, self._route)
        return RequestFailed(reason, self._route or "Is the server running?", self._address, transient=True)

    def no_completion(self, text: str, *, is_json: bool) -> RequestFailed:
        first = text.lstrip()[:1]
        if not is_json and first in ("", "{"):  # With no stated length, a lost connection looks like the end.
            return RequestFailed(f"The connection to the {self._model} ended mid-reply.", transient=True)
        what = "an HTML page" if first == "<" else "something else"
        reason = f"The server at {self._endpoint.host} sent {what} in place of a chat completion."
        return RequestFailed(reason, "Check OPENAI_BASE_URL.", self._address, self._route)

    def refused(
        self, response: httpx2.Response, text: str, partial: Completion | None = None
    ) -> RequestFailed:
        status, headers = response.status_code, response.headers
        error = read_error(status, headers, self._endpoint.scrub(text))
        # OpenAI quotes the ends of a wrong key around asterisks.
        words = re.sub(
            r"\S+\*{4}\S*", "[key]", self._endpoint.scrub(error.words, is_error=True)[:400]
        ).rstrip(". ")
        how = "with an error" if status < 300 else f"HTTP {status}"
        finish = f" (finish_reason: {partial.finish_reason})" if partial and partial.broken_off else ""
        can_pass = error.cause in ("busy", "passing") or (error.cause == "other" and error.status == 500)
        return RequestFailed(
            f"The {self._model} answered {how}: {words}{finish}.".encode("utf-8", "replace").decode(),
            *self._advice(error),
            self._route if status in _PROXY_STATUSES else "",
            transient=can_pass and headers.get("x-should-retry") != "false",
            error=error,
            partial=partial,
        )

    def _advice(self, error: ServerError) -> list[str]:
        if error.cause == "key" and not self._endpoint.api_key:
            return ["Set OPENAI_API_KEY, in the environment or in .env."]
        key, model = map(self._endpoint.origin, ("OPENAI_API_KEY", "OPENAI_MODEL"))
        also = [f"{name} is set, and is sent too." for name in _SDK_VARIABLES if os.environ.get(name)]
        check = "Check llm.model or OPENAI_MODEL, and that OPENAI_BASE_URL ends in /v1."
        return {
            "key": ["Check OPENAI_API_KEY.", key, *also],
            "forbidden": ["Check that the key may use this model.", key],
            "quota": ["The account's quota or credit is spent.", key],
            "not_found": [check, model, self._address],
            "filter": ["The server's content filter stopped the request. Word the goal in another way."],
        }.get(error.cause, [])
