"""The check of the pictures that were kept."""

import math
from collections.abc import Iterator
from typing import Annotated

from pydantic import Field, PrivateAttr
from typing_extensions import Self

from curiosity_bt.behaviors.checks.base import OfAPlace
from curiosity_bt.behaviors.checks.evidence import Evidence, Moment, Picture
from curiosity_bt.config.schema.fields import Count, Fraction, NonNegative
from curiosity_bt.config.schema.zones import Coordinate
from curiosity_bt.plans.conditions import Vocabulary
from curiosity_bt.rover.vocabulary import wrapped
from curiosity_bt.tracing.text import score_text
from curiosity_bt.world.places import Places

OF_DEG = 20.0
_ON_IT_M = 0.05  # From nearer than this, a point lies in no direction.
_MOST_TRIES = 3000  # Bounds the search for pictures that lie apart, since a tick must not block.
_Kept = tuple[Picture, tuple[float, float], bool]


class Pictures(OfAPlace):
    form = "pictures [count=1] [min_score=] [apart_m=] [apart_s=] [of=PLACE|(x,y)] [x_m= y_m=: taken there]"
    is_ordered = True
    needs_a_place = False
    count: Annotated[Count, Field(le=100)] = 1
    min_score: Fraction = 0.0
    apart_m: NonNegative = 0.0
    apart_s: NonNegative = 0.0
    of: tuple[Coordinate, Coordinate] | Annotated[str, Field(min_length=1, max_length=200)] | None = None
    _target: tuple[float, float] | None = PrivateAttr(None)

    @property
    def target(self) -> tuple[float, float] | None:
        """The point that they are pictures of, once it is known."""
        return self.of if isinstance(self.of, tuple) else self._target

    @property
    def is_placed(self) -> bool:
        return super().is_placed and (self.of is None or self.target is not None)

    def known_to(self, vocabulary: Vocabulary) -> Self:
        if isinstance(self.of, str):
            vocabulary.places.name_of(self.of)
        return super().known_to(vocabulary)

    def placed(self, places: Places) -> Self:
        check = super().placed(places)
        if isinstance(self.of, str) and self.target is None and (place := places.get(self.of)):
            check = check.model_copy()
            check._target = place.point
        return check

    def watch(self, evidence: Evidence, moment: Moment) -> None:
        super().watch(evidence, moment)
        x_m, y_m = moment.state[:2]
        if self.of and self.target:
            evidence.follow("aimed", self._off_deg(x_m, y_m, moment.bearing_rad) <= OF_DEG, moment)
        if moment.has_jumped and moment.before:
            dx_m, dy_m = x_m - moment.before.state.x_m, y_m - moment.before.state.y_m
            evidence.pictures = [(one, (x + dx_m, y + dy_m), ok) for one, (x, y), ok in evidence.pictures]

    def note(self, evidence: Evidence, moment: Moment, picture: Picture | None) -> None:
        if picture is None:
            return
        is_by_a_jump = evidence.is_by_a_jump("there") or evidence.is_by_a_jump("aimed")
        kept = (picture, picture[:2], self._suits(picture) and not is_by_a_jump)
        others = [each for each in reversed(evidence.pictures) if each[2] and self._lie_apart(each, kept)]
        if self.apart_m and not self.apart_s:  # Of those from one place, only one can count.
            others = list({(round(each[0].x_m, 2), round(each[0].y_m, 2)): each for each in others}.values())
        evidence.pictures.append(kept)
        if kept[2] and self._has_apart(others, evidence.counted, iter(range(_MOST_TRIES))):
            evidence.counted += 1

    def is_met(self, evidence: Evidence, moment: Moment) -> bool:
        return evidence.counted >= self.count

    def judge(self, evidence: Evidence, moment: Moment) -> tuple[bool, str]:
        taken, text = [each[0] for each in evidence.pictures], f"{evidence.counted} of {self.count}"
        if len(taken) > evidence.counted:
            text += f", from {len(taken)} taken"
        if taken and self.min_score:
            text += f", best score {score_text(max(each.score for each in taken))}"
        if taken and self.place:
            text += f", nearest {min(self.away_m(*each[:2]) for each in taken):.2f} m away"
        if taken and self.target:
            off_deg = min(self._off_deg(each.x_m, each.y_m, each.bearing_rad) for each in taken)
            text += f", best aim {off_deg:.0f} deg off"
        if any(self._suits(picture) and not may_count for picture, _, may_count in evidence.pictures):
            text += ", and one after a jump of the pose does not count"
        return self.is_met(evidence, moment), text

    def _off_deg(self, x_m: float, y_m: float, bearing_rad: float) -> float:
        if (target := self.target) is None or math.dist((x_m, y_m), target) < _ON_IT_M:
            return 180.0
        return abs(math.degrees(wrapped(bearing_rad - math.atan2(target[1] - y_m, target[0] - x_m))))

    def _suits(self, picture: Picture) -> bool:
        return (
            picture.score >= self.min_score
            and (not (self.place_name or self.place) or self.away_m(*picture[:2]) <= self.within_m)
            and (self.of is None or self._off_deg(picture.x_m, picture.y_m, picture.bearing_rad) <= OF_DEG)
        )

    def _lie_apart(self, one: _Kept, other: _Kept) -> bool:
        """Both as they were measured, and with the jumps between them taken out."""
        earlier_s, later_s = sorted((one[0].taken_s, other[0].taken_s))
        apart_m = min(math.dist(one[0][:2], other[0][:2]), math.dist(one[1], other[1]))
        return apart_m >= self.apart_m and max(0.0, round(later_s[0] - earlier_s[1], 3)) >= self.apart_s

    def _has_apart(self, kept: list[_Kept], count: int, tries: Iterator[int]) -> bool:
        """Whether `count` of the pictures lie apart from each other."""
        return count == 0 or any(
            self._has_apart(
                [each for each in kept[index + 1 :] if self._lie_apart(each, first)], count - 1, tries
            )
            for (index, first), _ in zip(enumerate(kept[: len(kept) - count + 1]), tries, strict=False)
            if len(kept) >= count
        )
