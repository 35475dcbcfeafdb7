"""The kinds of goal. A new kind is one more subclass of `Goal` here, and one more entry in `KINDS`."""

import os
import re
import unicodedata
from dataclasses import dataclass
from typing import ClassVar

from curiosity_bt.behaviors.context import Context
from curiosity_bt.config.errors import InputError, suggestion
from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.events import Outcome

MAX_GOAL_LENGTH = 2000
_JAPANESE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]")


@dataclass(frozen=True)
class Goal:
    """A free goal, and the base of the other kinds. `context` holds what the mission has measured."""

    text: str
    kind: ClassVar[str] = "free"
    offers: ClassVar[tuple[str, ...]] = ()
    """The only subtrees that it offers, if it names any."""
    done: ClassVar[Outcome] = "done"
    """The outcome when the planner finishes with `done`."""

    @classmethod
    def templates(cls, config: Config) -> tuple[str, ...]:
        """The texts that are taken for this kind of goal."""
        return getattr(config.goals, cls.kind, ())

    def instruction(self, config: Config) -> str:
        """What the model is told about how it ends."""
        return getattr(config.prompts, f"goal_{self.kind}", config.prompts.goal_free)

    def is_achieved(self, context: Context) -> bool:
        """Whether the mission succeeds now, without the planner's word."""
        return False

    def objection(self, context: Context) -> Reason | None:
        """Why the planner may not finish with `done` now."""
        return None

    def is_done_without_finish(self, context: Context) -> bool:
        """Whether it counts as done when the decisions run out."""
        return False


class Survey(Goal):
    kind = "survey"

    def is_achieved(self, context: Context) -> bool:
        return context.passing is not None

    def objection(self, context: Context) -> Reason | None:
        return Reason("not_done", "Not done: no capture has passed")


class Question(Goal):
    kind = "question"
    offers = ("report_status", "finish")
    done = "answered"

    def objection(self, context: Context) -> Reason | None:
        return (
            None if context.has_reported else Reason("not_done", "Not done: the status has not been reported")
        )

    def is_done_without_finish(self, context: Context) -> bool:
        return context.has_reported


KINDS = {each.kind: each for each in (Survey, Question, Goal)}


def language_of(text: str) -> str:
    return "ja" if _JAPANESE.search(text) else "en"


def parse_goal(text: str | None, config: Config, *, kind: str | None = None) -> Goal:
    """Sorts a goal by the templates, unless `kind` is given. No text is a template in the user's language."""
    if kind and kind not in KINDS:
        raise InputError(f"There is no kind '{kind:.40}'. {suggestion(kind, KINDS)}")
    if text is not None and len(text) > MAX_GOAL_LENGTH:
        raise InputError(f"The goal has {len(text):,} characters. The limit is {MAX_GOAL_LENGTH:,}.")
    if text is None or not text.strip():
        named = KINDS[kind] if kind and kind != Goal.kind else Survey
        return named(_in_locale(named.templates(config), named.kind))
    text = _decoded(text).strip()
    fitting = (each for each in KINDS.values() if _bare(text) in map(_bare, each.templates(config)))
    return (KINDS[kind] if kind else next(fitting, Goal))(text)


def _in_locale(templates: tuple[str, ...], kind: str) -> str:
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
