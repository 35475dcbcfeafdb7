"""The report's own words, in English and Japanese. templates/report/texts.yaml holds them all."""

import functools
import json
import re
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from curiosity_bt.config.loader.files import read_mapping
from curiosity_bt.review.page import TEMPLATES

LANGUAGES = ("en", "ja")


@dataclass(frozen=True)
class Phrase:
    """A text of the catalogue, with what fills its braces."""

    key: str
    values: dict[str, Any] = field(default_factory=dict)


@functools.cache
def catalogue() -> dict[str, list[str]]:
    return read_mapping(TEMPLATES / "report/texts.yaml")


class Texts:
    """Writes the page in one language. Each text keeps its key, so that the page's script can switch it."""

    def __init__(self, language: str, texts: dict[str, list[str]] | None = None) -> None:
        self._index, self._texts = LANGUAGES.index(language), texts or catalogue()

    def plain(self, key: str, **values: Any) -> str:
        """A key with `.one` after it is used where `count` is 1."""
        texts = self._texts
        text = (texts.get(f"{key}.one") if values.get("count") == 1 else None) or texts[key]
        return re.sub(r"\{(\w+)\}", lambda found: str(values[found[1]]), text[self._index])

    def __call__(self, key: str | Phrase, **values: Any) -> Markup:
        if isinstance(key, Phrase):
            values, key = key.values, key.key
        given = Markup(' data-values="{}"').format(json.dumps(values, ensure_ascii=False)) if values else ""
        return Markup('<span data-text="{}"{}>{}</span>').format(key, given, self.plain(key, **values))

    def label(self, key: str) -> Markup:
        """The attributes that name a control."""
        return Markup('data-label="{0}" title="{1}" aria-label="{1}"').format(key, self.plain(key))
