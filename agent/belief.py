"""Reads a belief out of a rationale with signal dictionaries. It is a reading aid, and never steers."""

import functools
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from curiosity_bt.config.schema.wording import BeliefSignals

_SENTENCES = re.compile(r"[。!?\n]|\.(?!\d)")
_CLAUSES = re.compile(r"[,;、—]| - |\b(?:but|so|and|while|although|though)\b")
_RHETORICAL = re.compile(r"(では|じゃ)ない(でしょう|だろう)?か(?!ら)")  # "Is it not ...?" affirms.
_CONTRAST = re.compile(r"\b(?:but|however)\b|しかし|が、|けれど")
_NEGATION_REACH = (40, 12)  # In characters, before and after a signal.
_PLAN_SHARE = 0.45
_PLAIN_SHARE = 0.8
_CONCEDED_SHARE = 0.6  # For what stands before a "but", or after an "if".
_WEAKEST = 0.33
_UNDECIDED_SHARE = 0.75  # Three causes this close are a list of candidates.


@dataclass(frozen=True)
class Belief:
    cause: str = "none"
    strength: float = 0.0
    stance: str = "neutral"
    target: str | None = None
    topics: tuple[str, ...] = ()
    confidence: float = 0.0
    """How far the cause stands out from its rivals, from 0 to 1."""


class BeliefReader:
    """Reads the rationales of one mission in turn."""

    def __init__(self, signals: BeliefSignals) -> None:
        self.read, self._previous = _reading(signals.model_dump_json()), Belief()

    def __call__(self, rationale: str) -> dict[str, Any]:
        """The belief as HYPOTHESIZE holds it, with its difference from the previous one."""
        before, self._previous = vars(self._previous), self.read(rationale)
        belief = vars(self._previous)
        changed = [name for name in ("cause", "strength", "stance", "target") if belief[name] != before[name]]
        diff = {name: {"from": before[name], "to": belief[name]} for name in changed}
        return {**belief, "topics": list(belief["topics"]), "diff": diff}


@functools.lru_cache(maxsize=8)
def _reading(signals_json: str) -> Callable[[str], Belief]:
    """The missions of a campaign share their dictionaries, and often their rationales."""
    return functools.lru_cache(maxsize=256)(
        _Dictionaries(BeliefSignals.model_validate_json(signals_json)).read
    )


class _Dictionaries:
    def __init__(self, signals: BeliefSignals) -> None:
        self._causes = {cause: _Words(words) for cause, words in signals.causes.items()}
        self._stances = {stance: _Words(words) for stance, words in signals.stances.items()}
        self._topics = {topic: _pattern(words) for topic, words in signals.topics.items()}
        self._blame, self._plan = _pattern(signals.blame), _pattern(signals.plan)
        self._undecided = _pattern(signals.undecided)
        self._denies_next = _pattern(signals.negation_before, whole=True)
        self._denies_last = _pattern(signals.negation_after)

    def read(self, rationale: str) -> Belief:
        text = _RHETORICAL.sub("かも", _folded(rationale))
        strengths = self._strengths(text)
        ranked = sorted(strengths, key=strengths.__getitem__, reverse=True)
        first, second, third, *_ = [*(strengths[cause] for cause in ranked), 0.0, 0.0, 0.0]
        stances = {
            stance: max((weight for _, weight in words.found(text)), default=0.0)
            for stance, words in self._stances.items()
        }
        ends = {
            topic: max(m.end() for m in found)
            for topic, p in self._topics.items()
            if (found := list(p.finditer(text)))
        }
        has_cause = (
            first >= _WEAKEST and third < _UNDECIDED_SHARE * first and not self._undecided.search(text)
        )
        return Belief(
            cause=ranked[0] if has_cause else "none",
            strength=round(min(first, 1.0), 2) if has_cause else 0.0,
            stance=max(stances, key=stances.__getitem__) if any(stances.values()) else "neutral",
            target=max(ends, key=ends.__getitem__, default=None),
            topics=tuple(ends),
            confidence=round(min(first, 1.0) * first / (first + second), 2) if has_cause else 0.0,
        )

    def _strengths(self, text: str) -> dict[str, float]:
        """A cause is as strong as its strongest signal, plus a little for each further one."""
        weights: dict[str, list[float]] = {}
        denied = set()
        for sentence in _SENTENCES.split(text):
            planning = False
            conceded = (
                _CLAUSES.split(sentence[: turn.start()]) if (turn := _CONTRAST.search(sentence)) else []
            )
            for index, clause in enumerate(_CLAUSES.split(sentence)):
                planning = planning or bool(self._plan.search(clause))
                share = _PLAN_SHARE if planning else 1.0 if self._blame.search(clause) else _PLAIN_SHARE
                if index < len(conceded) or clause.lstrip().startswith("if "):
                    share *= _CONCEDED_SHARE
                for cause, words in self._causes.items():
                    for match, weight in words.found(clause):
                        if self._is_denied(clause, match):
                            denied.add(cause)
                        else:
                            weights.setdefault(cause, []).append(weight * share)
        return {
            cause: (max(each) + 0.15 * (sum(each) - max(each))) * (0.6 if cause in denied else 1.0)
            for cause, each in weights.items()
        }

    def _is_denied(self, clause: str, signal: re.Match[str]) -> bool:
        before, after = _NEGATION_REACH
        following = self._denies_last.search(clause, signal.start())
        if following and following.start() <= signal.end() + after:
            return True
        # In "X is not the cause", the "not" denies X. It does not also deny a signal that follows.
        spent = [match.span() for match in self._denies_last.finditer(clause)]
        return any(
            not any(start <= match.start() < end for start, end in spent) or match.end() + 5 >= signal.start()
            for match in self._denies_next.finditer(clause, max(0, signal.start() - before), signal.start())
        )


class _Words:
    def __init__(self, weights: Mapping[str, float | None]) -> None:
        self._weights = {_folded(word): weight for word, weight in weights.items() if weight}
        self._pattern = _pattern(tuple(self._weights))

    def found(self, text: str) -> list[tuple[re.Match[str], float]]:
        return [(match, self._weights[match[0]]) for match in self._pattern.finditer(text)]


def _pattern(words: tuple[str, ...], *, whole: bool = False) -> re.Pattern[str]:
    """Matches the longest of the words. One in Latin letters must start a word."""
    options = "|".join(map(re.escape, sorted(map(_folded, words), key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{options})" + ("(?![a-z])" if whole else ""))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
