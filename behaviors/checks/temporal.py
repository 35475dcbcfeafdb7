"""The checks that say when a condition is true: `never`, `sometime` and `ends`."""

import functools
from typing import Any, ClassVar

from pydantic import SkipValidation
from typing_extensions import Self

from curiosity_bt.behaviors.checks.base import BY_A_JUMP, LOOSEST, Check
from curiosity_bt.behaviors.checks.evidence import Evidence, Moment
from curiosity_bt.plans.conditions import (
    ALWAYS,
    NEVER,
    POSE,
    AllOf,
    AnyOf,
    At,
    Comparison,
    Condition,
    Not,
    Vocabulary,
    atoms_in,
    condition_of,
    left_open,
    readings_in,
    reduced,
)
from curiosity_bt.plans.printer import expression_text
from curiosity_bt.world.places import Places

_GROWING = ("elapsed_s", "travelled_m")
_UNSETTLED = Comparison("", "==", "")  # Stands for what a jump has made so.


class Temporal(Check):
    """One condition, or two with a word between them."""

    words: ClassVar[tuple[str, ...]] = ()
    """Those that may stand between them."""
    written: SkipValidation[tuple[Any, ...]]
    """The expression of each."""
    word: str = ""
    conditions: SkipValidation[tuple[Any, ...]] = ()
    """What they stand for, once the robot and the places are known."""

    def __str__(self) -> str:
        return f"{self.name} {f' {self.word} '.join(map(expression_text, self.written))}"

    @property
    def first(self) -> Condition:
        condition: Condition = self.conditions[0]
        return condition

    @property
    def readings(self) -> list[str]:
        return readings_in(AllOf(self.conditions))

    @property
    def is_loose(self) -> bool:
        return any(isinstance(e, At) and e.within_m > LOOSEST["within_m"] for e in atoms_in(self.first))

    @property
    def is_placed(self) -> bool:
        return not any(
            isinstance(e, At) and isinstance(e.where, str) for e in atoms_in(AllOf(self.conditions))
        )

    def known_to(self, vocabulary: Vocabulary) -> Self:
        conditions = tuple(condition_of(each, vocabulary, {}) for each in self.written)
        return self.model_copy(update={"conditions": conditions}).placed(vocabulary.places)

    def placed(self, places: Places) -> Self:
        def put(part: Condition) -> Condition | None:
            place = places.get(part.where) if isinstance(part, At) and isinstance(part.where, str) else None
            return At(place.point, part.within_m) if place and isinstance(part, At) else None

        return self.model_copy(update={"conditions": tuple(reduced(each, put) for each in self.conditions)})

    def _is_shown(self, condition: Condition, evidence: Evidence, moment: Moment) -> bool:
        """Whether it is true, and not by a jump of the pose. Ask it at every moment."""

        def put(part: Condition) -> Condition | None:
            if not _is_of_the_pose(part) or (answer := left_open(part, moment.measured)) not in (
                ALWAYS,
                NEVER,
            ):
                return None
            evidence.follow(part, answer == ALWAYS, moment)
            return _UNSETTLED if evidence.answers[part][1] else answer

        rest = reduced(_grouped(condition), put)
        return all(left_open(rest, each) == ALWAYS for each in moment.possible)

    def _is_too_late(self, moment: Moment) -> bool:
        """Whether it needs less time, or a shorter path, than there has been."""

        def put(part: Condition) -> Condition | None:
            if isinstance(part, Comparison) and part.reading in _GROWING:
                return (
                    left_open(part, moment.measured) if moment.measured(part.reading) > part.value else None
                )
            return None

        return reduced(self.first, put) == NEVER

    def _values(self, moment: Moment) -> str:
        values = ((name, moment.measured.readings.get(name)) for name in readings_in(self.first))
        texts = (
            f"{name} {'unknown' if one is None else one if isinstance(one, str) else f'{one:.2f}'}"
            for name, one in values
        )
        return ", ".join(texts) or "no reading is needed"


class Never(Temporal):
    """A jump into what is forbidden breaks it, and a jump starts an `after`. No jump ends a `before`."""

    form = "never COND [before|after COND]"
    words = ("before", "after")

    @property
    def is_loose(self) -> bool:
        return False

    def watch(self, evidence: Evidence, moment: Moment) -> None:
        if evidence.first_s is not None or (self.word == "before" and evidence.second_s is not None):
            return
        passed = moment.passed
        if self.word == "before" and self._is_shown(self.conditions[1], evidence, moment):
            evidence.second_s = moment.elapsed_s
            passed = tuple(e for e in passed if left_open(self.conditions[1], e) != ALWAYS)
        for measured in passed:
            is_waiting = self.word == "after" and evidence.second_s is None
            if is_waiting and left_open(self.conditions[1], measured) == ALWAYS:
                evidence.second_s, is_waiting = moment.elapsed_s, False
            if not is_waiting and left_open(self.first, measured) == ALWAYS:
                evidence.first_s = moment.elapsed_s

    def is_met(self, evidence: Evidence, moment: Moment) -> bool:
        return evidence.first_s is None

    def is_broken(self, evidence: Evidence, moment: Moment) -> bool:
        return evidence.first_s is not None

    def forbids(self, evidence: Evidence) -> Condition | None:
        if evidence.second_s is None:
            return AllOf(self.conditions) if self.word == "after" else self.first
        return self.first if self.word == "after" else None

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        if evidence.first_s is not None:
            return False, f"it was true at {evidence.first_s:.1f} s"
        unknown = readings_in(left_open(self.forbids(evidence) or NEVER, moment.measured))
        if stale := [name for name in unknown if name in moment.state.signals]:
            return False, f"{stale[0]} is stale"
        return True, "it has not happened"


class Sometime(Temporal):
    form = "sometime COND [after COND]: in any order, or after each time"
    words = ("after",)

    def watch(self, evidence: Evidence, moment: Moment) -> None:
        if self.word and any(left_open(self.conditions[1], each) == ALWAYS for each in moment.passed):
            evidence.second_s, evidence.first_s = moment.elapsed_s, None
        if self._is_shown(self.first, evidence, moment) and evidence.first_s is None:
            evidence.first_s = moment.elapsed_s

    def is_met(self, evidence: Evidence, moment: Moment) -> bool:
        return evidence.first_s is not None or (bool(self.word) and evidence.second_s is None)

    def is_broken(self, evidence: Evidence, moment: Moment) -> bool:
        return not self.is_met(evidence, moment) and self._is_too_late(moment)

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        if self.word and evidence.second_s is None:
            return True, "the second condition has not been true"
        if evidence.first_s is not None:
            return True, f"it was true at {evidence.first_s:.1f} s"
        if left_open(self.first, moment.measured) == ALWAYS and moment.path_m[0] == moment.path_m[1]:
            return False, self._values(moment) + BY_A_JUMP
        since = "yet" if evidence.second_s is None else f"since {evidence.second_s:.1f} s"
        return False, f"not {since}; now {self._values(moment)}"


class Ends(Temporal):
    form = "ends COND"
    is_of_the_end = True

    def watch(self, evidence: Evidence, moment: Moment) -> None:
        evidence.is_there = self._is_shown(self.first, evidence, moment)

    def is_broken(self, evidence: Evidence, moment: Moment) -> bool:
        return self._is_too_late(moment)

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        state, text = moment.state, self._values(moment)
        for part, may_move in (
            ("mast", state.told_to_rise and state.mast == "stowed"),
            *((name, part.may_move) for name, part in state.parts.items()),
        ):
            if may_move and part in self.readings:
                return False, f"the {part} may still move"
        is_by_a_jump = not evidence.is_there and left_open(self.first, moment.measured) == ALWAYS
        return bool(evidence.is_there), text + BY_A_JUMP * is_by_a_jump


@functools.lru_cache(maxsize=256)
def _is_of_the_pose(condition: Condition) -> bool:
    return all(name in POSE for name in readings_in(condition))


@functools.lru_cache(maxsize=64)
def _grouped(condition: Condition) -> Condition:
    """What one `and` or `or` asks of the pose becomes one part, since together it is one place."""
    if isinstance(condition, Not):
        return Not(_grouped(condition.condition))
    if not isinstance(condition, AllOf | AnyOf) or _is_of_the_pose(condition):
        return condition
    place = type(condition)(tuple(filter(_is_of_the_pose, condition.conditions)))
    return type(condition)((place, *(_grouped(e) for e in condition.conditions if not _is_of_the_pose(e))))
