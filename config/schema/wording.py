"""The schema of what is said: prompts, goal templates and the belief dictionaries."""

from typing import Literal

from curiosity_bt.config.schema.fields import Fraction, Section, Words

Signals = dict[Words, Fraction | None]
"""Words and their weights. A user drops a word with null."""


class Prompts(Section):
    role: Words
    catalogue: Words
    cautions: Words
    error_handling: Words
    goal_survey: Words
    goal_question: Words
    goal_free: Words
    goal_checked: Words
    search: Words | None
    plans: Words
    plan_language: Words
    checks: Words | None
    think: Words
    choose: Words
    retry: Words


class Goals(Section):
    survey: tuple[Words, ...]
    question: tuple[Words, ...]


class BeliefSignals(Section):
    causes: dict[Literal["place", "direction", "mast", "sensor"], Signals]
    stances: dict[Literal["exploring", "confident", "stuck"], Signals]
    topics: dict[Words, tuple[Words, ...]]
    blame: tuple[Words, ...]
    plan: tuple[Words, ...]
    undecided: tuple[Words, ...]
    negation_before: tuple[Words, ...]
    negation_after: tuple[Words, ...]
