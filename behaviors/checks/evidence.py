"""What checks are judged on."""

import functools
import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from curiosity_bt.behaviors.readings import readings_of
from curiosity_bt.plans.conditions import Measured
from curiosity_bt.rover.vocabulary import PartState, RoverState, distance_between, wrapped
from curiosity_bt.world.places import Places

Range = tuple[float, float]
"""The least and the most that an amount can be. They differ only after a jump of the pose."""
_STEP_M = 0.025
_MOST_STEPS = 400


class Picture(NamedTuple):
    x_m: float
    y_m: float
    score: float
    bearing_rad: float = 0.0
    taken_s: Range = (0.0, 0.0)
    """It is a range for the picture of a sweep."""


@dataclass
class Moment:
    """One fresh state, with what the mission has measured up to it."""

    state: RoverState
    places: Places = field(default_factory=lambda: Places({}))
    path_m: Range = (0.0, 0.0)
    turned_deg: Range = (0.0, 0.0)
    elapsed_s: float = 0.0
    score: float | None = None
    bearing_rad: float = 0.0
    has_jumped: bool = False
    before: "Moment | None" = None
    """The one that the checklist has seen last, while it takes this one in."""

    def __deepcopy__(self, _: object) -> "Moment":
        return self

    @functools.cached_property
    def measured(self) -> Measured:
        """A part is where its joints show it, whatever it has been told. An amount is the most it can be."""
        own = {
            "score": self.score,
            "elapsed_s": self.elapsed_s,
            "travelled_m": self.path_m[1],
            "turned_deg": self.turned_deg[1],
        }
        parts = {name: PartState(part.pose) for name, part in self.state.parts.items()}
        state = self.state._replace(told_to_rise=False, parts=parts)
        return Measured({**readings_of(state), **own}, self.places)

    @functools.cached_property
    def possible(self) -> tuple[Measured, ...]:
        """The readings, with each end of a path that is in doubt."""
        least_m, most_m = self.path_m
        return (self.measured,) if least_m == most_m else (self.but(travelled_m=least_m), self.measured)

    @functools.cached_property
    def passed(self) -> tuple[Measured, ...]:
        """The readings, after those of any way that no pose has shown. It may have led through a place."""
        return (*self._unseen(), *self.possible)

    def but(self, **readings: float | str | None) -> Measured:
        return Measured({**self.measured.readings, **readings}, self.places)

    def _unseen(self) -> Iterator[Measured]:
        if self.before is None:
            return
        start, end = self.before.state, self.state
        if self.has_jumped:  # It is taken to have driven straight on, for as long as its wheels turned.
            way_m = (self.path_m[1] - self.before.path_m[1]) * (-1 if start.drive == "move_backward" else 1)
            x_m, y_m = way_m * math.cos(start.yaw_rad), way_m * math.sin(start.yaw_rad)
            end = start._replace(x_m=start.x_m + x_m, y_m=start.y_m + y_m)
        turn_rad = wrapped(end.yaw_rad - start.yaw_rad)
        steps = min(int((distance_between(start, end) + abs(turn_rad)) / _STEP_M), _MOST_STEPS)
        for share in (index / steps for index in range(1, steps)):
            yield self.but(
                x_m=start.x_m + share * (end.x_m - start.x_m),
                y_m=start.y_m + share * (end.y_m - start.y_m),
                heading_deg=math.degrees(wrapped(start.yaw_rad + share * turn_rad)),
            )


@dataclass
class Evidence:
    """What one check remembers."""

    answers: dict[Hashable, tuple[bool, bool]] = field(default_factory=dict)
    """To each of its questions about the pose: the last answer, and whether a jump has made it so."""
    nearest_m: float = math.inf
    pictures: list[tuple[Picture, tuple[float, float], bool]] = field(default_factory=list)
    """Each with its place as later jumps have shifted it, and whether it may count."""
    counted: int = 0
    counted_at_most: int = 0
    is_there: bool | None = None
    second_s: float | None = None
    """When the condition after `before` or `after` has counted."""
    first_s: float | None = None
    """When its first condition has."""

    def __deepcopy__(self, _: object) -> "Evidence":
        return replace(self, answers={**self.answers}, pictures=[*self.pictures])

    def follow(self, question: Hashable, answer: bool, moment: Moment) -> None:
        """An answer that a jump has changed shows nothing, until driving has changed it."""
        last, is_by_a_jump = self.answers.get(question, (answer, False))
        self.answers[question] = (answer, is_by_a_jump if answer == last else moment.has_jumped)

    def is_by_a_jump(self, question: Hashable) -> bool:
        return self.answers.get(question) == (True, True)
