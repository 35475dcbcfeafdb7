"""What every request passes first. This server moves a robot, and any page in the browser can reach it."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")  # A forwarded port is another.
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Gate:
    """Refuses a foreign `Host` or `Origin`, and keeps each answer from other pages."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = _objection(Headers(scope=scope))
        await (PlainTextResponse(objection, 403) if objection else self._app)(scope, receive, guarded)


def _objection(headers: Headers) -> str | None:
    host = headers.get("host", "")
    if not _LOCAL_HOST.fullmatch(host):
        return "This server answers only as 127.0.0.1 or localhost."
    if any(origin != f"http://{host}" for origin in headers.getlist("origin")):
        return "This server answers only its own page."
    return None
