"""Which values of `llm.extra_body` a record may hold. Any field may carry a credential, whatever its name."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from pydantic import JsonValue

SHORTEST_SECRET = 7
"""Anything shorter is a local server's placeholder or an option, and would match ordinary words."""

_MARK = re.compile(r"\[hidden( [0-9a-f]{4})?\]")
_CREDENTIAL_NAME = re.compile(
    r"(?<!cache_)keys?$|(?<![eb]os_)(?<!pad_)(?<!stop_)token$|secret|passw|passphrase|credential|cookie"
    r"|authori[sz]ation|signature|(^|[\W_])(auth|pass|pwd|pin|jwt|sig|bearer)$",
    re.IGNORECASE,
)
_CREDENTIAL_TEXT = re.compile(
    r"\b(sk-|gsk_|hf_|AIza|Bearer |Basic )[\w-]{4}|://[^/\s]*@|(?=[A-Za-z]{0,19}[0-9])[A-Za-z0-9]{20}"
)
# Options that servers document. The texts in them are kept, unless one is named or looks like a credential.
_OPTION = re.compile(
    r"(reasoning|thinking|guided|chat_template|structured)(_\w+)?|(\w+_)?(seed|tokens|budget)|stop|grammar"
    r"|json_schema|models|order|only|ignore|sort|route|transforms|quantizations|service_tier|samplers"
)


class Hidden(NamedTuple):
    """A value that no record holds."""

    key: str
    text: str
    is_word: bool
    """It may be a mere label, such as a project's name, which goals and replies use too."""

    @property
    def is_lost(self) -> bool:
        """It was read from a record, so only its mark is left."""
        return bool(_MARK.fullmatch(self.text))


def recordable(value: JsonValue, path: tuple[str, ...] = ()) -> JsonValue:
    """The value, with a mark in place of each part that may be a credential."""
    if isinstance(value, dict):
        return {_name(name): recordable(each, (*path, name)) for name, each in value.items()}
    if isinstance(value, list):
        return [recordable(each, path) for each in value]
    return _mark(value, path) or value


def hidden_in(value: JsonValue, path: tuple[str, ...] = ()) -> Iterator[Hidden]:
    """The parts that `recordable` leaves out."""
    key = ".".join(("llm.extra_body", *map(_name, path)))
    if isinstance(value, dict):
        for name, each in value.items():
            if _name(name) == "[hidden]":
                yield Hidden(key, re.split("[:=]", name, maxsplit=1)[-1], is_word=False)
            yield from hidden_in(each, (*path, name))
    elif isinstance(value, list):
        for each in value:
            yield from hidden_in(each, path)
    elif mark := _mark(value, path):
        is_word = mark != "[hidden]" and bool(re.fullmatch(r"[^\W\d]{1,15}", str(value)))
        yield Hidden(key, str(value), is_word)


def _name(name: str) -> str:
    """With no space after its colon, YAML reads all of `{api_key:sk-...}` as a name."""
    start, *rest = re.split("[:=]", name, maxsplit=1)
    return "[hidden]" if _CREDENTIAL_TEXT.search(name) or (rest and _CREDENTIAL_NAME.search(start)) else name


def _mark(value: JsonValue, path: tuple[str, ...]) -> str | None:
    """A credential's mark is always the same, so a new key is no new setting.

    A text that only may be one gets 16 bits of its hash: enough to tell two apart, and too few to find it.
    """
    text = str(value)
    if type(value) not in (str, int) or not text:
        return None
    if _MARK.fullmatch(text):
        return text
    if any(map(_CREDENTIAL_NAME.search, path)) or _CREDENTIAL_TEXT.search(text):
        return "[hidden]"
    if len(text) < SHORTEST_SECRET or any(map(_OPTION.fullmatch, path)):
        return None
    return f"[hidden {hashlib.sha256(text.encode(errors='replace')).hexdigest()[:4]}]"
