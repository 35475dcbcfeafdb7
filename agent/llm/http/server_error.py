"""Reads a server's error, in any of the shapes that servers give it: its words, its cause and its wait."""

import contextlib
import html
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any, Literal

Cause = Literal["busy", "passing", "key", "forbidden", "quota", "not_found", "filter", "too_long", "other"]
"""`busy` and `passing` can go away by themselves. With `other`, the words may blame a part of the request."""

_MOST_TEXT = 2000
_NUMBER = r"[0-9]{1,9}(?:\.[0-9]+)?"
_UNITS_S = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}
# Gemini's words for a rate limit speak of quota and billing too, so those words prove nothing.
_SPENT = re.compile(
    r"insufficient.(quota|credit|balance)|billing_(hard|not)|credit.balance|models-per-day|current_quota"
    r"|spend(ing)?.(limit|cap)|api usage limit|usage_limit|budget.(has been )?exceeded|key limit exceeded"
)
_SPENT_FOR_TODAY = re.compile(r'"quotaId\\*":\s*\\*"\w*PerDay')
_BAD_KEY = re.compile(r"api.key.{0,8}(not valid|invalid|expired)|(valid|incorrect).api.key|authentication_")
_NO_MODEL = re.compile(
    r"model.{0,80}(not.found|not exist|not a valid|decommissioned)|(invalid|unknown).model|no models? loaded"
    r"|unexpected endpoint"
)
_TOO_LONG = re.compile(
    r"context.(length|size|window|limit)|max_model_len|reduce the length|token count"
    r"|(prompt|input|request|tokens)\W+(is )?too (long|large)"
    r"|tokens.{0,80}(less than|at most|<=|> ?[0-9]|exceed|range)"
)


@dataclass(frozen=True, kw_only=True)
class ServerError:
    status: int
    """The HTTP status, or for an error inside a 200 the status that the error stands for."""
    words: str
    cause: Cause
    clues: str
    """The words with the error's codes, in lower case, to search in."""
    wait_s: float | None
    """How long the server asks to be left alone."""


def parse_json(text: str) -> Any:
    """None if it is no JSON."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def mapping(value: object) -> dict[str, Any]:
    """The value as an object. Gemini wraps its objects in a list."""
    if isinstance(value, list) and value:
        value = value[0]
    return value if isinstance(value, dict) else {}


def read_error(status: int, headers: Mapping[str, str], text: str) -> ServerError:
    body = parse_json(text)
    error = mapping(mapping(body).get("error")) or mapping(body)
    words = " ".join((_page_words(text) if body is None else _words(body))[:_MOST_TEXT].split())
    told = [*map(error.get, ("param", "code", "type")), mapping(error.get("details")).get("error_code")]
    codes = [each for each in told if isinstance(each, str)]
    clues = " ".join([words, *codes])[: 2 * _MOST_TEXT].lower()
    if status < 400:
        status = _inner_status(error, clues)
    cause = "quota" if _SPENT_FOR_TODAY.search(text) else _cause(status, clues)
    return ServerError(
        status=status,
        words=words or " ".join(codes) or "no details",
        cause=cause,
        clues=clues,
        wait_s=_wait_in_headers(headers, default=_wait_in_body(text)),
    )


def _words(value: object, depth: int = 0) -> str:
    """The message, however it is nested. A gateway may quote the JSON of the server behind it."""
    if depth > 8:
        return ""
    if isinstance(value, str):
        quoted = parse_json(value) if value.lstrip().startswith(("{", "[")) else None
        return _words(quoted, depth + 1) or value
    if isinstance(value, list):
        return "; ".join(filter(None, (_words(each, depth + 1) for each in value[:5])))
    if not isinstance(value, dict):
        return ""
    if isinstance(value.get("loc"), list):  # A validation error, as FastAPI writes it.
        return f"{'.'.join(map(str, value['loc']))}: {value.get('msg')}"
    said = [value.get(name) for name in ("error", "errors", "message", "detail")]
    said.append(mapping(value.get("metadata")).get("raw"))
    return ": ".join(dict.fromkeys(filter(None, (_words(each, depth + 1) for each in said))))


def _page_words(text: str) -> str:
    """Plain text as it is, and of an HTML page its title."""
    title = re.search(r"<title>([^<]+)", text, re.IGNORECASE)
    return html.unescape(title[1]) if title else text.strip()


def _inner_status(error: Mapping[str, Any], clues: str) -> int:
    for name in ("code", "status"):
        if re.fullmatch("[45][0-9]{2}", str(error.get(name))):
            return int(error[name])
    if re.search("rate.limit|too many requests", clues):
        return 429
    return 503 if "overloaded" in clues else 400 if "invalid_request" in clues else 500


def _cause(status: int, clues: str) -> Cause:
    if status == 402 or _SPENT.search(clues):
        return "quota"
    if status == 401 or (status != 429 and _BAD_KEY.search(clues)):
        return "key"
    if status == 403:
        return "forbidden"
    # A limit of tokens a minute counts the reply's limit too. A request above it never passes.
    if status == 413 or "request too large" in clues:
        return "too_long"
    if status in (429, 503, 529):
        return "busy"
    if status in (408, 409, 498) or status > 501:
        return "passing"
    if re.search("content.(filter|management|policy)", clues):
        return "filter"
    if _TOO_LONG.search(clues) and "schema" not in clues:
        return "too_long"
    if _NO_MODEL.search(clues) or (status in (404, 405) and "parameters" not in clues):
        return "not_found"
    return "other"


def _wait_in_headers(headers: Mapping[str, str], *, default: float | None) -> float | None:
    for name, unit in (("retry-after-ms", "ms"), ("retry-after", "s")):
        if re.fullmatch(_NUMBER, headers.get(name, "")):
            return float(headers[name]) * _UNITS_S[unit]
    with contextlib.suppress(ValueError, OverflowError):
        if until := parsedate_tz(headers.get("retry-after", "")):
            now = parsedate_tz(headers.get("date", ""))  # The server's clock may differ from ours.
            return max(0.0, mktime_tz(until) - (mktime_tz(now) if now else time.time()))
    return default


def _wait_in_body(text: str) -> float | None:
    """Gemini's `retryDelay`, or a sentence such as "try again in 1m2.5s" or "retry after 6 seconds"."""
    span = rf"({_NUMBER}) ?(ms|milli|[smh])"
    told = re.search(rf'(?:retryDelay[\\": ]{{1,12}}|(?:again|retry) (?:in|after) )((?:{span})+)', text, re.I)
    if told is None:
        return None
    return sum(float(number) * _UNITS_S[unit] for number, unit in re.findall(span, told[1].lower()))
