"""What a check is."""

import json
import math
import re
from typing import Annotated, ClassVar

from pydantic import Field, model_validator
from typing_extensions import Self

from curiosity_bt.behaviors.checks.evidence import Evidence, Moment, Picture
from curiosity_bt.config.schema.fields import Positive, Section
from curiosity_bt.config.schema.zones import Coordinate
from curiosity_bt.plans.conditions import AT_M, POINT, Condition, Vocabulary
from curiosity_bt.world.places import Places

LOOSEST = {"within_m": 2, "within_deg": 30}
BY_A_JUMP = ", but a jump of the pose made it so"


class Check(Section):
    form: ClassVar[str]
    """How it is written, and what it means."""
    is_ordered: ClassVar[bool] = False
    """Whether it is met at some time, in the order written."""
    is_of_the_end: ClassVar[bool] = False
    """Whether it speaks of the last state alone, so that it may hold, fail, and hold again."""

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @property
    def is_loose(self) -> bool:
        """Whether its tolerance is more than a planner may give itself."""
        return any(getattr(self, key, 0) > most for key, most in LOOSEST.items())

    @property
    def is_placed(self) -> bool:
        """Whether the position of each place that it names is known."""
        return True

    def __str__(self) -> str:
        filled_in = {*POINT} if getattr(self, "place_name", "") else None
        given = self.model_dump(by_alias=True, exclude_unset=True, exclude=filled_in)
        return " ".join([self.name, *(f"{key}={_written(value)}" for key, value in given.items())])

    def known_to(self, vocabulary: Vocabulary) -> Self:
        """Ready to be judged. Raises `InputError` if it names what this mission does not have."""
        return self

    def placed(self, places: Places) -> Self:
        """With the position of its places. No later mark moves one, or a planner could move its goal."""
        return self

    def watch(self, evidence: Evidence, moment: Moment) -> None:
        """Takes in each moment, whether its turn has come or not."""

    def note(self, evidence: Evidence, moment: Moment, picture: Picture | None) -> None:
        """Takes in a moment or a picture, if the check is ordered and its turn has come."""

    def is_met(self, evidence: Evidence, moment: Moment) -> bool:
        """Whether it holds. It is asked on every tick, so it may answer without the words."""
        return self.judge(evidence, moment)[0]

    def is_broken(self, evidence: Evidence, moment: Moment) -> bool:
        """Whether it can no longer hold."""
        return False

    def forbids(self, evidence: Evidence) -> Condition | None:
        """What would break it now."""
        return None

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        """Whether it holds, and the measured value in words."""
        raise NotImplementedError


class OfAPlace(Check):
    """A `place` may stand for `x_m` and `y_m`, which are then filled in from it."""

    needs_a_place: ClassVar[bool] = True
    place_name: str = Field("", alias="place", min_length=1, max_length=200)
    x_m: Coordinate = math.nan
    y_m: Coordinate = math.nan
    within_m: Annotated[Positive, Field(le=1000)] = AT_M

    @model_validator(mode="after")
    def _has_a_whole_place(self) -> Self:
        given = self.model_fields_set
        missing = [key for key in POINT if key not in given]
        if self.place_name and len(missing) < len(POINT):
            raise ValueError("give a place, or x_m and y_m, but not both")
        if missing and not self.place_name and (self.needs_a_place or given & {*POINT, "within_m"}):
            raise ValueError(f"{missing[0]} is missing: give both x_m and y_m, or a place")
        return self

    @property
    def place(self) -> tuple[float, float] | None:
        return None if math.isnan(self.x_m) else (self.x_m, self.y_m)

    @property
    def is_placed(self) -> bool:
        return not self.place_name or self.place is not None

    def known_to(self, vocabulary: Vocabulary) -> Self:
        if self.place_name:
            vocabulary.places.name_of(self.place_name)
        return self.placed(vocabulary.places)

    def placed(self, places: Places) -> Self:
        place = None if self.place else places.get(self.place_name)
        return self.model_copy(update={"x_m": place.x_m, "y_m": place.y_m}) if place else self

    def away_m(self, x_m: float, y_m: float) -> float:
        return math.dist((x_m, y_m), self.place) if self.place else math.inf

    def watch(self, evidence: Evidence, moment: Moment) -> None:
        if self.place:
            evidence.follow("there", self.away_m(*moment.state[:2]) <= self.within_m, moment)


def _written(value: object) -> str:
    if isinstance(value, tuple):
        return f"({','.join(map(_written, value))})"
    if isinstance(value, str):
        return value if re.fullmatch(r"[\w.-]+", value) else json.dumps(value, ensure_ascii=False)
    return str(value).removesuffix(".0")
