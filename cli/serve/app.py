"""The page, its news and its commands, all under the secret. No cookie holds it: cookies ignore ports."""

import asyncio
import json
import re
import secrets
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from curiosity_bt.cli.serve.desk import Desk
from curiosity_bt.cli.serve.gate import Gate
from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.operator.steering import Steer, is_stop, mentions_stop, steer_of
from curiosity_bt.missions.session import MissionRequest
from curiosity_bt.review.live import live_page
from curiosity_bt.review.live.view import Bookmark

LARGEST_BODY = 128 * 1024  # The longest plan fits, in any script.
_FARTHEST_M = 1_000_000
_POLL_S = 0.01
_HEARTBEAT_S = 1.0
_NO_SECRET = "Open the whole address that curiosity-bt serve printed. It is a new one at each start."


class _Body(BaseModel):
    """A command reads the fields that it needs."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    goal: str = ""
    checks: str = ""
    plan: str | None = None
    text: str = ""
    proposal: str = ""
    verdict: Literal["accept", "edit", "reject"] | None = None
    x_m: float | None = Field(None, ge=-_FARTHEST_M, le=_FARTHEST_M)
    y_m: float | None = Field(None, ge=-_FARTHEST_M, le=_FARTHEST_M)

    @property
    def request(self) -> MissionRequest:
        checks = tuple(line.strip() for line in self.checks.splitlines() if line.strip())
        if self.plan is None and not (self.goal.strip() or checks):
            raise InputError("Write a goal, or a check.")
        kind = None if self.goal.strip() or self.plan is not None else "free"
        return MissionRequest(goal=self.goal.strip() or None, kind=kind, require=checks, plan=self.plan)


class _Commands:
    """Each gives a future to wait for, the key of a text for the operator, or nothing."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def start(self, body: _Body) -> Future[None] | str:
        return self.stop(body) if body.plan is None and is_stop(body.goal) else self._desk.start(body.request)

    def check(self, body: _Body) -> Future[object]:
        return self._desk.check(body.request)

    def rehearse(self, body: _Body) -> Future[None]:
        if body.plan is None:
            raise InputError("Only a plan can be rehearsed.")
        return self._desk.rehearse(body.request)

    def stop(self, _: _Body) -> str:
        self._desk.stop()
        return "said.stop"

    def pause(self, _: _Body) -> None:
        self._desk.steer(Steer("pause"))

    def resume(self, _: _Body) -> None:
        self._desk.steer(Steer("resume"))

    def hint(self, body: _Body) -> str | None:
        """As in the console, a line that says only stop, pause or resume does that."""
        if is_stop(body.text):
            return self.stop(body)
        self._desk.steer(steer := steer_of(body.text))
        return None if steer.kind != "hint" else "said.no_stop" if mentions_stop(body.text) else "said.hint"

    def answer(self, body: _Body) -> None:
        if body.verdict == "edit" and "=" not in body.text and "\uff1d" not in body.text:
            raise InputError("Write each change as KEY=VALUE.")
        self._desk.answer(body.proposal, f"{body.verdict} {body.text}")

    def mark(self, body: _Body) -> str:
        if body.x_m is None or body.y_m is None:
            raise InputError("A place needs x_m and y_m.")
        self._desk.mark(body.text, body.x_m, body.y_m)
        return "said.marked_later" if self._desk.is_busy else "said.marked"


def make_app(desk: Desk, secret: str, is_leaving: Callable[[], bool]) -> ASGIApp:
    commands = _Commands(desk)
    names = [name for name in vars(_Commands) if not name.startswith("_")]

    def admit(request: Request) -> None:
        if not _is_same(request.path_params["secret"], secret):
            raise HTTPException(403, _NO_SECRET)

    def page(request: Request) -> Response:
        admit(request)
        language = "ja" if request.headers.get("accept-language", "").lower().startswith("ja") else "en"
        return HTMLResponse(live_page(language, desk.ground(), desk.offers()))

    async def news(request: Request) -> Response:
        admit(request)
        return EventSourceResponse(_news(desk, is_leaving))

    async def command(request: Request) -> Response:
        admit(request)
        if (name := request.path_params["name"]) not in names:
            raise HTTPException(404)
        try:
            result = getattr(commands, name)(await _body_of(request, secret))
            if isinstance(result, Future):
                await asyncio.wrap_future(result)
        except InputError as error:
            line = re.match(r"Bad plan: line (\d+)", str(error))
            refusal = {"error": str(error), "line": line and int(line[1])}
            return JSONResponse(refusal, 200 if name == "check" else 409)
        return JSONResponse({"said": result if isinstance(result, str) else None})

    def report(request: Request) -> Response:
        for past in desk.past:
            if _is_same(request.path_params["key"], past.key):
                if past.report.is_symlink() or not past.report.is_file():
                    raise HTTPException(404, "That report is no longer in its run folder.")
                return FileResponse(past.report)
        raise HTTPException(403, _NO_SECRET)

    def stranger(_: Request) -> Response:
        raise HTTPException(403, _NO_SECRET)

    routes = [
        Route("/", stranger),
        Route("/reports/{key}", report),
        Route("/{secret}/", page),
        Route("/{secret}/news", news),
        Route("/{secret}/{name}", command, methods=["POST"]),
    ]
    return Gate(Starlette(routes=routes))


def _is_same(given: str, key: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), key.encode())


async def _body_of(request: Request, secret: str) -> _Body:
    """An operator may paste the page's address into any field, and those go into the Trace."""
    content = b""
    async for chunk in request.stream():
        if len(content := content + chunk) > LARGEST_BODY:
            raise HTTPException(413, f"A request may hold {LARGEST_BODY // 1024} KiB at most.")
    try:
        return _Body.model_validate_json(content.replace(secret.encode(), b"[secret]") or b"{}")
    except ValidationError as error:
        first = error.errors()[0]
        raise HTTPException(400, ": ".join([*map(str, first["loc"]), first["msg"]])[:200]) from None


async def _news(desk: Desk, is_leaving: Callable[[], bool]) -> AsyncIterator[dict[str, str]]:
    """All that there is, and then each change. A slow reader gets fewer and larger messages."""
    bookmark: Bookmark | None = None
    told: tuple[Any, ...] = ()
    told_s, listed = 0.0, 0
    while True:
        is_last, status, view = (
            is_leaving(),
            desk.status(),
            desk.view,
        )  # The view is no older than the status.
        if (now := (status, view.name, view.version)) != told or time.monotonic() - told_s > _HEARTBEAT_S:
            told, told_s = now, time.monotonic()
            news, bookmark = view.since(bookmark)
            past, listed = desk.past[listed : status["past"]], status["past"]
            yield {"data": json.dumps({**news, "status": status, "past": [each.listed for each in past]})}
        if is_last:
            return
        await asyncio.sleep(_POLL_S)
