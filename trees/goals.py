"""The three kinds of goal, and how a text is sorted into them."""

import os
import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from curiosity_bt.config.errors import InputError
from curiosity_bt.config.wording import Goals

MAX_GOAL_LENGTH = 2000

GoalKind = Literal["survey", "question", "free"]
Language = Literal["en", "ja"]

_JAPANESE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]")


@dataclass(frozen=True)
class Goal:
    text: str
    kind: GoalKind

    @property
    def language(self) -> Language:
        return language_of(self.text)


def language_of(text: str) -> Language:
    return "ja" if _JAPANESE.search(text) else "en"


def parse_goal(text: str | None, templates: Goals, *, kind: GoalKind | None = None) -> Goal:
    """Sorts a goal by the templates, unless `kind` is given. No text is a template in the user's language."""
    if text is not None and len(text) > MAX_GOAL_LENGTH:
        raise InputError(f"The goal has {len(text):,} characters. The limit is {MAX_GOAL_LENGTH:,}.")
    if text is None or not text.strip():
        kind = "question" if kind == "question" else "survey"
        return Goal(_in_locale(templates.question if kind == "question" else templates.survey, kind), kind)
    text = _decoded(text).strip()
    if kind is None:
        is_survey, is_question = (
            _bare(text) in map(_bare, each) for each in (templates.survey, templates.question)
        )
        kind = "survey" if is_survey else "question" if is_question else "free"
    return Goal(text, kind)


def _in_locale(templates: tuple[str, ...], kind: GoalKind) -> str:
    if not templates:
        raise InputError(f"No goal was given, and goals.{kind} holds no template.")
    locale = os.environ.get("LC_ALL") or os.environ.get("LC_MESSAGES") or os.environ.get("LANG", "")
    language = "ja" if locale.startswith("ja") else "en"
    return next((text for text in templates if language_of(text) == language), templates[0])


def _decoded(text: str) -> str:
    """Recovers an argument that a terminal sent in another encoding than the locale's."""
    if not re.search(r"[\ud800-\udfff]", text):
        return text
    for encoding in ("utf-8", "cp932"):
        try:
            return text.encode("utf-8", "surrogateescape").decode(encoding)
        except UnicodeError:
            continue
    raise InputError("The goal is neither UTF-8 nor Shift_JIS text. Set the terminal to UTF-8.")


def _bare(text: str) -> str:
    """Only the letters and digits, in one case and width."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text.replace("´", "")).casefold()))
