"""The checks of places, parts and amounts."""

import functools
import math
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, create_model, model_validator
from typing_extensions import Self

from curiosity_bt.behaviors.checks.base import BY_A_JUMP, Check, OfAPlace
from curiosity_bt.behaviors.checks.evidence import Evidence, Moment, Picture, Range
from curiosity_bt.config.schema.fields import NonNegative, Number, Positive
from curiosity_bt.plans import conditions
from curiosity_bt.rover.vocabulary import PartState, wrapped

_LEFT_M = 0.1  # The rover has left a place once it is this far outside, so that noise makes no visits.


class At(OfAPlace):
    form = "at x_m= y_m= [within_m=0.5]: ends there"
    is_of_the_end = True

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        x_m, y_m = moment.state[:2]
        text = f"X {x_m:.2f} m, Y {y_m:.2f} m, {(away_m := self.away_m(x_m, y_m)):.2f} m away"
        return (
            (False, text + BY_A_JUMP) if evidence.is_by_a_jump("there") else (away_m <= self.within_m, text)
        )


class Heading(Check):
    form = "heading deg= [within_deg=10]: ends facing so; 0 is +X, 90 is +Y"
    is_of_the_end = True
    deg: Annotated[Number, Field(ge=-360, le=360)]
    within_deg: Annotated[Positive, Field(lt=180)] = 10.0

    def watch(self, evidence: Evidence, moment: Moment) -> None:
        evidence.follow("there", self._off_deg(moment) <= self.within_deg, moment)

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        off_deg = self._off_deg(moment)
        text = f"heading {math.degrees(moment.state.yaw_rad):.1f} deg, {off_deg:.1f} deg off"
        return (
            (False, text + BY_A_JUMP)
            if evidence.is_by_a_jump("there")
            else (off_deg <= self.within_deg, text)
        )

    def _off_deg(self, moment: Moment) -> float:
        return abs(math.degrees(wrapped(moment.state.yaw_rad - math.radians(self.deg))))


class Mast(Check):
    form = "mast state=stowed|deployed: ends so"
    is_of_the_end = True
    state: Literal["stowed", "deployed"]

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        state = moment.state
        if state.told_to_rise and state.mast.value == "stowed":
            return False, "mast told to rise"
        return state.mast.value == self.state, f"mast {state.mast.value}"


class InPose(Check):
    """Each part has a kind of its own, which bears its name."""

    is_of_the_end = True
    state: str

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        part = moment.state.parts.get(self.name, PartState("unknown"))
        return part.rests_in(self.state), f"{self.name} {part.pose}{', and may still move' * part.may_move}"


@functools.cache
def check_of(part: str, poses: tuple[str, ...]) -> type[InPose]:
    words: Any = Literal[poses]
    kind = create_model(part, __base__=InPose, state=(words, ...))
    kind.form = f"{part} state={'|'.join(poses)}: ends so"
    return kind


class Visited(OfAPlace):
    form = "visited x_m= y_m= [within_m=0.5]: was there at some time"
    is_ordered = True

    def note(self, evidence: Evidence, moment: Moment, picture: Picture | None) -> None:
        if not evidence.is_by_a_jump("there"):
            evidence.nearest_m = min(evidence.nearest_m, self.away_m(*moment.state[:2]))

    def is_met(self, evidence: Evidence, moment: Moment) -> bool:
        return evidence.nearest_m <= self.within_m

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        is_met = self.is_met(evidence, moment)
        if evidence.is_by_a_jump("there") and not is_met:
            return False, f"it is there{BY_A_JUMP}"
        return is_met, "no pose yet" if math.isinf(
            evidence.nearest_m
        ) else f"came within {evidence.nearest_m:.2f} m"


class Visits(OfAPlace):
    """To begin there is no visit. A jump there counts towards `max`, and not towards `min`."""

    form = "visits x_m= y_m= [min=] [max=]: came there that often"
    min: Annotated[int, Field(ge=0, le=1000)] = 0
    max: Annotated[int, Field(ge=0, le=1000)] | None = None

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        _demand_a_range(self.min, self.max, "")
        return self

    @property
    def is_loose(self) -> bool:
        return bool(self.min) and super().is_loose

    def watch(self, evidence: Evidence, moment: Moment) -> None:
        if self.place is None:
            return
        if evidence.is_there is None:
            evidence.is_there = self.away_m(*moment.state[:2]) <= self.within_m
        for measured in moment.passed:
            away_m = self.away_m(measured("x_m"), measured("y_m"))
            if away_m <= self.within_m and not evidence.is_there:
                evidence.counted_at_most += 1
            evidence.is_there = away_m <= self.within_m + _LEFT_M * evidence.is_there
        was_there = evidence.answers.get("there", (evidence.is_there,))[0]  # Only poses show a visit.
        is_there = away_m <= self.within_m + _LEFT_M * was_there
        evidence.counted += is_there and not was_there and not moment.has_jumped
        evidence.follow("there", is_there, moment)

    def is_broken(self, evidence: Evidence, moment: Moment) -> bool:
        return self.max is not None and evidence.counted_at_most > self.max

    def forbids(self, evidence: Evidence) -> conditions.Condition | None:
        is_used_up = evidence.counted_at_most == self.max and not evidence.is_there
        return conditions.At(self.place, self.within_m) if self.place and is_used_up else None

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        least, most = evidence.counted, evidence.counted_at_most
        count = f"{least} to {most}" if least < most else str(least)
        is_met = least >= self.min and not self.is_broken(evidence, moment)
        return is_met, f"{count} visit{'s' * (count != '1')}"


class _Amount(Check):
    """Bounds an amount that only grows. Its keys are `min_` and `max_`, with the unit."""

    reading: ClassVar[str]
    words: ClassVar[str]
    digits: ClassVar[int] = 1

    def amount(self, moment: Moment) -> Range:
        raise NotImplementedError

    @property
    def _unit(self) -> str:
        return self.reading.rpartition("_")[2]

    @property
    def bounds(self) -> tuple[float, float | None]:
        return getattr(self, f"min_{self._unit}"), getattr(self, f"max_{self._unit}")

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        _demand_a_range(*self.bounds, f"_{self._unit}")
        return self

    def is_broken(self, evidence: Evidence, moment: Moment) -> bool:
        most = self.bounds[1]
        return most is not None and round(self.amount(moment)[1], self.digits) > most

    def forbids(self, evidence: Evidence) -> conditions.Condition | None:
        most = self.bounds[1]
        return None if most is None else conditions.Comparison(self.reading, ">", most)

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        least, most = (round(max(0.0, each), self.digits) for each in self.amount(moment))
        text = " to ".join(f"{each:.{self.digits}f}" for each in dict.fromkeys((least, most)))
        is_met = self.bounds[0] <= least and not self.is_broken(evidence, moment)
        return is_met, f"{self.words} {text} {self._unit}"


class Travelled(_Amount):
    form = "travelled [min_m=] [max_m=]: the whole path"
    reading, words, digits = "travelled_m", "path", 2
    min_m: NonNegative = 0.0
    max_m: NonNegative | None = None

    def amount(self, moment: Moment) -> Range:
        return moment.path_m


class Turned(_Amount):
    form = "turned [min_deg=] [max_deg=]: in all"
    reading, words = "turned_deg", "turned"
    min_deg: NonNegative = 0.0
    max_deg: NonNegative | None = None

    def amount(self, moment: Moment) -> Range:
        return moment.turned_deg


class Lasts(_Amount):
    form = "lasts [min_s=] [max_s=]"
    reading, words = "elapsed_s", "lasted"
    min_s: NonNegative = 0.0
    max_s: NonNegative | None = None

    def amount(self, moment: Moment) -> Range:
        return moment.elapsed_s, moment.elapsed_s


def _demand_a_range(least: float, most: float | None, unit: str) -> None:
    if not least and most is None:
        raise ValueError(f"needs a min{unit} above 0, a max{unit}, or both")
    if most is not None and most < least:
        raise ValueError(f"max{unit} is less than min{unit}")
