"""Reads the OPENAI_ variables from `.env`, and finds signs that one was meant and is not set."""

import difflib
import io
import os
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.text import read_text

NAMES = KEY, URL, MODEL = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL")
_ADDRESS = "(BASE|URL|URI|ENDPOINT|HOST|SERVER|ADDRESS)"
_NEAR_URL = re.compile(rf"OPENAP?I(API|CHAT|COMPAT|COMPATIBLE|CUSTOM|PROXYBASE)*{_ADDRESS}+(PATH)?")
_OPENAI_KEY = re.compile(r"sk-(proj|svcacct)-|sk-.*T3BlbkFJ")
_OTHER_KEY = re.compile(r"sk-(ant|or)-|gsk_|AIza|xai-|hf_|nvapi-|pplx-|csk-|(ollama|lm-studio|EMPTY)$")


def bare(value: str) -> str:
    """Docker's --env-file keeps quotes and carriage returns."""
    return value.strip().strip("\"'").strip()


def read_dotenv(path: Path) -> dict[str, str]:
    """A line that was meant for one of our variables and fails to set it is an error."""
    content = read_text(path)
    values = {name: bare(value or "") for name, value in dotenv_values(stream=io.StringIO(content)).items()}
    known = {name for each in (values, os.environ) for name, value in each.items() if bare(value)}
    seen = set()
    for binding in parse_stream(io.StringIO(content)):
        text = binding.original.string
        line = binding.original.line + text[: len(text) - len(text.lstrip())].count("\n")
        if binding.key in NAMES and binding.value is not None:
            if binding.key in seen:
                raise InputError(f"{path}, line {line}: {binding.key} stands twice. Keep one.")
            seen.add(binding.key)
            unset = [name for name in re.findall(r"\$\{(\w+)\}", binding.value) if name not in known]
            if binding.key == URL and unset and not bare(os.environ.get(URL, "")):
                raise InputError(f"{path}, line {line}: {URL} uses ${{{unset[0]}}}, which is not set.")
        elif binding.value != "" and (name := _meant(text)) and name not in known:
            raise InputError(f"{path}, line {line}: sets nothing. Did you mean {name}=value?")
    return values


def sign_of_another_server(key: str, saved: Mapping[str, str], dotenv: Path) -> str | None:
    """Why a key that has no address beside it seems not to be meant for OpenAI, in words."""
    for name, value in os.environ.items():
        if name != URL and bare(value) and _meant(f"{name}={value}") == URL:
            return f"the environment sets {name}, which is not read"
    if _OPENAI_KEY.match(key):  # Templates and Docker leave variables empty, and other programs have theirs.
        return None
    if _OTHER_KEY.match(key):
        return f"{KEY} looks like another provider's"
    for place, values in ((str(dotenv), saved), ("the environment", os.environ)):
        if URL in values:
            return f"it is empty in {place}"
        for name, value in values.items():
            is_api = values is saved and re.search(rf"{_ADDRESS}$", name.upper()) and "/v1" in value
            if value and (is_api or name == "AZURE_OPENAI_ENDPOINT") and "//api.openai.com" not in value:
                return f"{place} sets {name}, which is not read"
    return None


def _meant(line: str) -> str | None:
    """The variable that a broken or misspelt line was meant to set."""
    written = re.match(r"\s*(?:export\s+|set\s+|\$env:)?([\w.-]*)", unicodedata.normalize("NFKC", line))
    name = written[1].upper() if written else ""
    if name.startswith(tuple(f"{known}_" for known in NAMES)) or "//api.openai.com" in line:
        return None  # Such as OPENAI_API_KEY_OLD, or the address that is used anyway.
    letters = re.sub("[^A-Z]", "", name)
    if letters == "OPENAIKEY" or _NEAR_URL.fullmatch(letters):
        return KEY if letters == "OPENAIKEY" else URL
    return next(iter(difflib.get_close_matches(name, NAMES, cutoff=0.9)), None)
