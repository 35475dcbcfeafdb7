"""Where the model is and how to reach it. This comes from the environment, never from a config or a run."""

import base64
import functools
import html.entities
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from curiosity_bt.agent.llm.rate_gate import RateGate
from curiosity_bt.agent.llm.variables import KEY, NAMES, URL, bare, read_dotenv, sign_of_another_server
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema.extra_body import SHORTEST_SECRET, Hidden, hidden_in
from curiosity_bt.config.schema.llm import Llm

OPENAI_URL = "https://api.openai.com/v1"
_SDK_SECRETS = ("OPENAI_ADMIN_KEY", "OPENAI_WEBHOOK_SECRET", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID")


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    api_key: str | None = field(default=None, repr=False)
    base_url: str | None = field(default=None, repr=False)
    model: str | None = None
    origins: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Where each variable that is set came from, in words."""
    doubt: str | None = field(default=None, compare=False)
    """Why the key must not go to OpenAI, though no other address is set."""
    hidden: tuple[Hidden, ...] = field(default=(), compare=False, repr=False)
    """More to keep out of records: the config's credentials, and values in `.env` that are not in use."""
    gate: RateGate = field(default_factory=RateGate, compare=False, repr=False)
    """A copy of the endpoint, as for another model, shares it."""

    @classmethod
    def from_environment(cls, dotenv: Path = Path(".env")) -> "Endpoint":
        """Reads the three OPENAI_ variables. The environment wins over the `.env` file, unless empty."""
        written = read_dotenv(dotenv) if dotenv.is_file() else {}
        values, origins = {}, {}
        for name in NAMES:
            exported, saved = bare(os.environ.get(name, "")), written.get(name, "")
            values[name] = exported or saved or None
            if exported and saved and exported != saved:
                origins[name] = f"the environment, which hides another in {dotenv} (run: unset {name})"
            elif exported or saved:
                origins[name] = "the environment" if exported else str(dotenv)
        key, url, model = values.values()
        doubt = sign_of_another_server(key, written, dotenv) if key and not url else None
        hidden = (Hidden(KEY, written[KEY], is_word=False),) if written.get(KEY, key) != key else ()
        return cls(api_key=key, base_url=url, model=model, origins=origins, doubt=doubt, hidden=hidden)

    def hiding(self, llm: Llm) -> "Endpoint":
        """A copy whose `scrub` also knows the credentials in these settings."""
        more = [each for each in hidden_in(llm.extra_body) if not each.is_lost and each not in self.hidden]
        return replace(self, hidden=(*self.hidden, *more)) if more else self

    @property
    def is_set(self) -> bool:
        return bool(self.api_key or self.base_url)

    @property
    def url(self) -> str:
        return self.base_url or OPENAI_URL

    @property
    def host(self) -> str:
        """The host and port, without any password that the URL holds."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def address(self) -> str:
        """The host, port and path: what tells servers apart, and holds no password or query."""
        return self.host + urlsplit(self.url).path.rstrip("/")

    def check(self) -> None:
        """Raises `InputError` unless a request could be made. It makes none."""
        import httpx2  # It is slow to import, and only a model needs it.

        from curiosity_bt.agent.llm.route import Route

        if not self.is_set:
            raise InputError(
                f"The llm planner needs {KEY}, or {URL} for a local server. "
                "Set one in the environment or in .env."
            )
        if self.doubt:
            raise InputError(
                f"The key was not sent to OpenAI: {URL} gives no address, and {self.doubt}. "
                f"Set {URL} to your server's address, or for OpenAI to {OPENAI_URL}."
            )
        if self.api_key and not all("!" <= letter <= "~" for letter in self.api_key):
            problem = f"{KEY} holds a space or a character that is not ASCII. Copy it again."
            raise InputError(f"{problem} {self.origin(KEY)}".strip())
        try:
            url = httpx2.URL(self.url)
            is_url = url.scheme in ("http", "https") and url.host and urlsplit(self.url).port != 0
        except (httpx2.InvalidURL, ValueError):
            is_url = False
        if not is_url:
            problem = f"{URL} must be a URL, such as http://127.0.0.1:11434/v1."
            raise InputError(f"{problem} {self.origin(URL)}".strip())
        Route(url)

    def origin(self, name: str) -> str:
        """A sentence on where a variable came from. It is empty if that is not known."""
        return f"{name} comes from {self.origins[name]}." if name in self.origins else ""

    def scrub(self, text: str, *, is_error: bool = False) -> str:
        """The text without any credential, which a server may echo, plain or escaped.

        A short or ordinary word is taken only from an error, since a goal or a reply may need it.
        """
        for secret, is_word in self._secrets:
            if not is_word:
                text = re.sub(_spellings(secret), "[key]", text)
            elif is_error:
                text = re.sub(rf"(?<!\w){_spellings(secret)}(?!\w)", "[key]", text)
        return text

    @functools.cached_property
    def _secrets(self) -> list[tuple[str, bool]]:
        """Each with whether it may be an ordinary word. The longest is first, since it may hold another."""
        keys = [self.api_key or "", *(bare(os.environ.get(name, "")) for name in _SDK_SECRETS)]
        found = [(key, False) for key in keys if len(key) >= SHORTEST_SECRET]
        found += [(each.text, each.is_word) for each in self.hidden]
        proxies = [value for name, value in os.environ.items() if name.lower().endswith("_proxy")]
        found += [(each, False) for url in (self.url, *proxies) for each in _logins(url)]
        headers = [line.partition(":")[2] for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")]
        query = parse_qsl(self.url.partition("?")[2], keep_blank_values=True)
        sent = [*headers, *(value or name for name, value in query if name != "api-version")]
        found += [(each, bool(re.fullmatch(r"[^\W\d]{1,15}", each))) for each in map(str.strip, sent)]
        secrets = {
            (text, is_word or len(text) < SHORTEST_SECRET)
            for whole, is_word in found
            if len(text := re.sub("^(Bearer|Basic|Token) +", "", whole)) > 2
        }
        return sorted(secrets, key=lambda each: (-len(each[0]), each))


def _logins(url: str) -> Iterator[str]:
    """The password in a URL, or a token in place of the name, and the two as a header carries them."""
    if login := url.rpartition("@")[0].split("://", 1)[-1]:
        name, _, password = map(unquote, login.partition(":"))
        yield password or name
        yield base64.b64encode(f"{name}:{password}".encode(errors="replace")).decode()


@functools.lru_cache(maxsize=64)
def _spellings(secret: str) -> str:
    """A pattern for a text as it stands plain, in JSON, in JSON within JSON, in a URL or in HTML."""

    def spelt(letter: str) -> str:
        code, in_url = ord(letter), "".join(f"%{byte:02x}" for byte in letter.encode(errors="replace"))
        plain = letter if letter.isalnum() else rf"\\{{0,8}}{re.escape(letter)}"
        plain += {"\n": r"|\\{1,8}n", " ": r"|\+"}.get(letter, "")
        named = html.entities.codepoint2name.get(code, f"#{code}")
        return rf"(?:{plain}|(?i:\\{{1,8}}u{code:04x}|{in_url}|&(?:#x{code:x}|#{code}|{named});))"

    return "".join(map(spelt, secret))
