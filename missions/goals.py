"""The kinds of goal. A new kind is one more subclass of `Goal` here, and one more entry in `KINDS`."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from curiosity_bt.behaviors.checks import Check, Pictures, Verdict, checks_for, parse_checks
from curiosity_bt.behaviors.context import Context
from curiosity_bt.behaviors.readings import vocabulary_of
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.common.text import decode_text
from curiosity_bt.config.schema import Config
from curiosity_bt.rover.reason import Reason
from curiosity_bt.tracing.events import Outcome
from curiosity_bt.tracing.text import score_text
from curiosity_bt.trees.catalogue import MOST_STEPS
from curiosity_bt.world.places import Places

MAX_GOAL_LENGTH = 2000
_MEANINGFUL = re.compile(r"(?:-\s?)?(?:\d+(?:\.\d+)?|\.\d+)|[^\W_]|[<>≤≥%]")
_MINUS = str.maketrans(dict.fromkeys("−‐‑–", "-"))
_JAPANESE = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff\uff66-\uff9f]")


@dataclass(frozen=True)
class Goal:
    """A free goal, and the base of the other kinds. `context` holds what the mission has measured."""

    text: str
    checks: tuple[Check, ...] = ()
    """The operator's."""
    tells_checks: bool = True
    """Whether a model is shown them. A scenario's are kept from it, so that it has to read the goal."""
    kind: ClassVar[str] = "free"
    max_steps: ClassVar[int] = MOST_STEPS
    moves_parts: ClassVar[bool] = True
    withholds: ClassVar[tuple[str, ...]] = ()
    """The subtrees that it does not offer."""
    takes_checks: ClassVar[bool] = True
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
        return getattr(
            config.prompts, f"goal_{'checked' if self.checks else self.kind}", config.prompts.goal_free
        )

    def is_achieved(self, context: Context) -> bool:
        """Whether the mission succeeds now, without the planner's word."""
        return False

    def objection(self, context: Context) -> Reason | None:
        """Why the planner may not finish with `done` now."""
        failing = [f"'{each.check}' fails ({each.measured})" for each in context.verdicts() if not each.ok]
        return Reason("not_done", f"Not done: {'; '.join(failing)}") if failing else None

    def verdicts(self, context: Context) -> tuple[str | None, tuple[Verdict, ...]]:
        """Who set its checks, and how they stand."""
        checklist = context.progress.checklist
        return checklist.by if checklist.shows_something else None, context.verdicts()

    def is_done_without_finish(self, context: Context) -> bool:
        """Whether it counts as done when the decisions run out."""
        return False


class Survey(Goal):
    kind = "survey"
    max_steps = 1
    withholds = ("go_to", "photograph", "wait", "mark")
    moves_parts = False
    takes_checks = False

    @staticmethod
    def as_check(config: Config) -> Check:
        return Pictures(min_score=config.quality.score_threshold)

    def verdicts(self, context: Context) -> tuple[str | None, tuple[Verdict, ...]]:
        best = context.passing.score if context.passing else context.progress.best_score
        measured = "no picture" if best is None else f"best score {score_text(best)}"
        return "operator", (Verdict(self.as_check(context.config), self.is_achieved(context), measured),)

    def is_achieved(self, context: Context) -> bool:
        return context.passing is not None

    def objection(self, context: Context) -> Reason | None:
        return Reason("not_done", "Not done: no capture has passed")


class Question(Goal):
    kind = "question"
    offers = ("report_status", "finish")
    done = "answered"
    max_steps = 1
    takes_checks = False

    def instruction(self, config: Config) -> str:
        text = super().instruction(config)
        return f"{text} To see the view, capture a picture." if config.llm.images else text

    def objection(self, context: Context) -> Reason | None:
        return (
            None
            if context.progress.has_reported or context.captures
            else Reason("not_done", "Not done: the status has not been reported")
        )

    def is_done_without_finish(self, context: Context) -> bool:
        return context.progress.has_reported


class OperatorsPlan(Goal):
    """The operator has made the one decision, a plan or a single choice. No planner is asked."""

    kind = "plan"


KINDS = {each.kind: each for each in (Survey, Question, Goal, OperatorsPlan)}


def language_of(text: str) -> str:
    return "ja" if _JAPANESE.search(text) else "en"


def make_goal(
    text: str | None, config: Config, *, kind: str | None, require: Sequence[str] | None, places: Places
) -> Goal:
    """The goal with the operator's checks. With `require` None, the scenario may give both."""
    scenario, has_text = config.scenario, bool(text and text.strip())
    is_the_scenarios = kind is None and (
        not has_text or scenario.goal is None or _bare(scenario.goal) == _bare(text or "")
    )
    if is_the_scenarios and not has_text:
        text = scenario.goal
    try:
        checks = parse_checks(
            scenario.require if require is None and is_the_scenarios else require or (),
            checks_for(config.robot),
            vocabulary_of(config.robot, places),
        )
    except InputError as error:
        raise (
            InputError(f"{config.source_of('scenario.require')}: scenario.require: {error}")
            if require is None
            else error
        ) from None
    is_worded = bool(text and text.strip())
    if checks and not is_worded and kind in (None, Goal.kind):
        text = f"Meet these checks: {'; '.join(map(str, checks))}"[:MAX_GOAL_LENGTH]
    goal = parse_goal(text, config, kind=kind)
    if not checks or (isinstance(goal, Question) and require is None):
        return goal
    if isinstance(goal, Survey) and Survey.as_check(config) not in checks:
        checks = (*checks, Survey.as_check(config))
    elif not (goal.takes_checks or isinstance(goal, Survey)):
        raise InputError(f"A {goal.kind} takes no checks.")
    return (OperatorsPlan if kind == OperatorsPlan.kind else Goal)(
        goal.text, checks, tells_checks=require is not None
    )


def parse_goal(text: str | None, config: Config, *, kind: str | None = None) -> Goal:
    """Sorts a goal by the templates, unless `kind` is given. No text is a template in the user's language."""
    if kind and kind not in KINDS:
        raise InputError(f"There is no kind '{kind:.40}'. {suggestion(kind, KINDS)}")
    if text is not None and len(text) > MAX_GOAL_LENGTH:
        raise InputError(f"The goal has {len(text):,} characters. The limit is {MAX_GOAL_LENGTH:,}.")
    if text is None or not text.strip():
        named = KINDS[kind] if kind in (Survey.kind, Question.kind) else Survey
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
    try:
        return decode_text(text.encode("utf-8", "surrogateescape"))
    except UnicodeError:
        raise InputError("The goal is neither UTF-8 nor Shift_JIS text. Set the terminal to UTF-8.") from None


def _bare(text: str) -> list[str]:
    """Its letters, and its numbers with their signs and points, in one case and width."""
    return _MEANINGFUL.findall(
        unicodedata.normalize("NFKC", text.replace("´", "")).casefold().translate(_MINUS)
    )
