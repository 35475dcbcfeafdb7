"""Where the model is and how to reach it. This comes from the environment, never from a config or a run."""

import difflib
import io
import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from curiosity_bt.agent.llm.rate_gate import RateGate
from curiosity_bt.agent.llm.route import check_route, is_url
from curiosity_bt.common.errors import InputError
from curiosity_bt.config.loader.files import read_text

OPENAI_URL = "https://api.openai.com/v1"
_NAMES = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL")
_ALIASES = {
    "OPENAI_KEY": "OPENAI_API_KEY",
    "OPENAI_API_BASE": "OPENAI_BASE_URL",
    "OPENAI_URL": "OPENAI_BASE_URL",
}
_SHORTEST_SECRET = 7  # Anything shorter is a local server's placeholder, and would match ordinary words.


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    api_key: str | None = field(default=None, repr=False)
    base_url: str | None = field(default=None, repr=False)
    model: str | None = None
    origins: Mapping[str, str] = field(default_factory=dict, compare=False)
    """Where each variable that is set came from, in words."""
    gate: RateGate = field(default_factory=RateGate, compare=False, repr=False)
    """A copy of the endpoint, as for another model, shares it."""

    @classmethod
    def from_environment(cls, dotenv: Path = Path(".env")) -> "Endpoint":
        """Reads the three OPENAI_ variables. The environment wins over the `.env` file, unless empty."""
        written = _read_dotenv(dotenv) if dotenv.is_file() else {}
        values, origins = {}, {}
        for name in _NAMES:
            exported, saved = _bare(os.environ.get(name, "")), _bare(written.get(name, ""))
            values[name] = exported or saved or None
            if exported and saved and exported != saved:
                origins[name] = f"the environment, which hides another in {dotenv} (run: unset {name})"
            elif exported or saved:
                origins[name] = "the environment" if exported else str(dotenv)
        key, url, model = values.values()
        return cls(api_key=key, base_url=url, model=model, origins=origins)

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

    def check(self) -> None:
        """Raises `InputError` unless a request could be made."""
        if not self.is_set:
            raise InputError(
                "The llm planner needs OPENAI_API_KEY, or OPENAI_BASE_URL for a local server. "
                "Set one in the environment or in .env."
            )
        if self.api_key and not all("!" <= letter <= "~" for letter in self.api_key):
            problem = "OPENAI_API_KEY holds a space or a character that is not ASCII. Copy it again."
            raise InputError(f"{problem} {self.origin('OPENAI_API_KEY')}".strip())
        if not is_url(self.url, "http", "https"):
            problem = "OPENAI_BASE_URL must be a URL, such as http://127.0.0.1:11434/v1."
            raise InputError(f"{problem} {self.origin('OPENAI_BASE_URL')}".strip())
        check_route(self.url)

    def origin(self, name: str) -> str:
        """A sentence on where a variable came from. It is empty if that is not known."""
        return f"{name} comes from {self.origins[name]}." if name in self.origins else ""

    def scrub(self, text: str) -> str:
        """The text without the key, which a server may echo, plain or escaped."""
        if self.api_key and len(self.api_key) >= _SHORTEST_SECRET:
            return re.sub("".join(map(_spellings, self.api_key)), "[key]", text)
        return text


def _spellings(letter: str) -> str:
    """A pattern for a letter as it stands in plain text, JSON, JSON within JSON, a URL or HTML."""
    code = ord(letter)
    plain = letter if letter.isalnum() else rf"\\{{0,8}}{re.escape(letter)}"
    return rf"(?:{plain}|(?i:\\{{1,8}}u{code:04x}|%{code:02x}|&#x{code:x};|&#{code};))"


def _bare(value: str) -> str:
    """Docker's --env-file keeps quotes and carriage returns."""
    return value.strip().strip("\"'").strip()


def _read_dotenv(path: Path) -> dict[str, str]:
    """A line that was meant for one of our variables and fails to set it is an error."""
    content = read_text(path)
    values = {
        name: value for name, value in dotenv_values(stream=io.StringIO(content)).items() if value is not None
    }
    seen = set()
    for binding in parse_stream(io.StringIO(content)):
        text = binding.original.string
        line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
        if binding.key in _NAMES and binding.value is not None:
            if binding.key in seen:
                raise InputError(f"{path}, line {line}: {binding.key} stands twice. Keep one.")
            seen.add(binding.key)
        elif (name := _meant(text)) and name not in values and not os.environ.get(name):
            raise InputError(f"{path}, line {line}: sets nothing. Did you mean {name}=value?")
    return values


def _meant(line: str) -> str | None:
    """The variable that a broken or misspelt line was meant to set."""
    written = re.match(r"\s*(?:export\s+|set\s+|\$env:)?(\w*)", unicodedata.normalize("NFKC", line))
    name = written[1].upper() if written else ""
    if any(name.startswith(f"{known}_") for known in _NAMES):  # Such as OPENAI_API_KEY_OLD.
        return None
    return _ALIASES.get(name) or next(iter(difflib.get_close_matches(name, _NAMES, cutoff=0.9)), None)
