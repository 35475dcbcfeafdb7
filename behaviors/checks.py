"""Checks: what "done" means, as lines such as `at x_m=8 y_m=4`. They are judged on measured state.

A new check is one more class in `CHECKS`. The audit has its own code, in tracing/audit/check_judge.py.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar, Literal, NamedTuple

from pydantic import Field, ValidationError, model_validator

from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.schema.fields import Count, Fraction, NonNegative, Number, Positive, Section
from curiosity_bt.config.schema.robot import Robot
from curiosity_bt.config.schema.zones import Coordinate
from curiosity_bt.rover.vocabulary import RoverState, wrapped
from curiosity_bt.tracing.text import score_text

MOST_CHECKS = 20
LOOSEST = {"within_m": 2, "within_deg": 30}
_MOST_TRIES = 3000  # Bounds the search for pictures that lie apart, since a tick must not block.
Tolerance = Annotated[Positive, Field(le=1000)]


class Picture(NamedTuple):
    x_m: float
    y_m: float
    score: float


@dataclass
class Evidence:
    """What has been measured for one check. An ordered check gets none until the one before it is met."""

    state: RoverState = field(default_factory=RoverState)
    path_m: tuple[float, float] = (0.0, 0.0)
    """The least and the most that it can be. They differ only after a jump of the pose."""
    nearest_m: float = math.inf
    pictures: list[Picture] = field(default_factory=list)
    counted: int = 0

    def __deepcopy__(self, _: object) -> "Evidence":
        return replace(self, pictures=[*self.pictures])


class Check(Section):
    form: ClassVar[str]
    """How it is written, and what it means."""
    is_ordered: ClassVar[bool] = False
    """Whether it is met at some time, in the order written. The others must hold at the end."""

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @property
    def is_a_bound(self) -> bool:
        """Whether it cannot fail and then hold again, once it holds."""
        return self.is_ordered

    @property
    def is_loose(self) -> bool:
        """Whether its tolerance is more than a planner may give itself."""
        return any(getattr(self, key, 0) > most for key, most in LOOSEST.items())

    def __str__(self) -> str:
        given = self.model_dump(exclude_unset=True)
        return " ".join(
            [self.name, *(f"{key}={str(value).removesuffix('.0')}" for key, value in given.items())]
        )

    def note(self, evidence: Evidence, picture: Picture | None) -> None:
        """Takes in a new state or picture, if the check is ordered and its turn has come."""

    def is_met(self, evidence: Evidence) -> bool:
        """Whether it holds. An ordered check is asked on every tick, so it can answer without the words."""
        return self.judge(evidence)[0]

    def judge(self, evidence: Evidence) -> tuple[bool, str]:
        """Whether it holds, and the measured value in words."""
        raise NotImplementedError


class At(Check):
    form = "at x_m= y_m= [within_m=0.5]: the rover ends there"
    x_m: Coordinate
    y_m: Coordinate
    within_m: Tolerance = 0.5

    def judge(self, evidence: Evidence) -> tuple[bool, str]:
        state = evidence.state
        away_m = math.dist(state[:2], (self.x_m, self.y_m))
        return away_m <= self.within_m, f"X {state.x_m:.2f} m, Y {state.y_m:.2f} m, {away_m:.2f} m away"


class Heading(Check):
    form = "heading deg= [within_deg=10]: it ends facing that way; 0 is +X, 90 is +Y"
    deg: Annotated[Number, Field(ge=-360, le=360)]
    within_deg: Annotated[Positive, Field(lt=180)] = 10.0

    def judge(self, evidence: Evidence) -> tuple[bool, str]:
        yaw_rad = evidence.state.yaw_rad
        off_deg = abs(math.degrees(wrapped(yaw_rad - math.radians(self.deg))))
        return off_deg <= self.within_deg, f"heading {math.degrees(yaw_rad):.1f} deg, {off_deg:.1f} deg off"


class Mast(Check):
    form = "mast state=stowed|deployed: the mast ends so"
    state: Literal["stowed", "deployed"]

    def judge(self, evidence: Evidence) -> tuple[bool, str]:
        state = evidence.state
        if state.told_to_rise and state.mast.value == "stowed":
            return False, "mast told to rise"
        return state.mast.value == self.state, f"mast {state.mast.value}"


class Arm(Check):
    form = "arm state=stowed|open: the arm ends so"
    state: Literal["stowed", "open"]

    def judge(self, evidence: Evidence) -> tuple[bool, str]:
        state = evidence.state
        is_there = state.arm == self.state and not state.arm_may_move
        return is_there, f"arm {state.arm}{', and may still move' if state.arm_may_move else ''}"


class Travelled(Check):
    form = "travelled [min_m=] [max_m=]: the whole path's length lies in that range"
    min_m: NonNegative = 0.0
    max_m: NonNegative | None = None

    @property
    def is_a_bound(self) -> bool:
        return True

    @model_validator(mode="after")
    def _is_a_range(self) -> "Travelled":
        if not self.min_m and self.max_m is None:
            raise ValueError("needs a min_m above 0, a max_m, or both")
        if self.max_m is not None and self.max_m < self.min_m:
            raise ValueError("max_m is less than min_m")
        return self

    def judge(self, evidence: Evidence) -> tuple[bool, str]:
        least_m, most_m = (round(max(0.0, each), 2) for each in evidence.path_m)
        text = f"path {least_m:.2f} m" if least_m == most_m else f"path {least_m:.2f} to {most_m:.2f} m"
        return self.min_m <= least_m and (self.max_m is None or most_m <= self.max_m), text


class Visited(Check):
    form = "visited x_m= y_m= [within_m=0.5]: it was there at some time"
    is_ordered = True
    x_m: Coordinate
    y_m: Coordinate
    within_m: Tolerance = 0.5

    def note(self, evidence: Evidence, picture: Picture | None) -> None:
        evidence.nearest_m = min(evidence.nearest_m, math.dist(evidence.state[:2], (self.x_m, self.y_m)))

    def is_met(self, evidence: Evidence) -> bool:
        return evidence.nearest_m <= self.within_m

    def judge(self, evidence: Evidence) -> tuple[bool, str]:
        if math.isinf(evidence.nearest_m):
            return False, "no pose yet"
        return self.is_met(evidence), f"came within {evidence.nearest_m:.2f} m"


class Pictures(Check):
    form = "pictures [count=1] [min_score=0] [apart_m=0] [x_m= y_m= within_m=0.5]: that many were taken"
    is_ordered = True
    count: Annotated[Count, Field(le=100)] = 1
    min_score: Fraction = 0.0
    apart_m: NonNegative = 0.0
    x_m: Coordinate | None = None
    y_m: Coordinate | None = None
    within_m: Tolerance = 0.5

    @model_validator(mode="after")
    def _has_a_whole_place(self) -> "Pictures":
        if (self.x_m is None) != (self.y_m is None) or (
            self.x_m is None and "within_m" in self.model_fields_set
        ):
            raise ValueError("a place needs both x_m and y_m")
        return self

    @property
    def place(self) -> tuple[float, float] | None:
        return None if self.x_m is None or self.y_m is None else (self.x_m, self.y_m)

    def note(self, evidence: Evidence, picture: Picture | None) -> None:
        if picture is None:
            return
        others = [each for each in reversed(evidence.pictures) if self._suits(each, picture)]
        if self.apart_m:  # Of those from one place, only one can count.
            others = list({(round(each.x_m, 2), round(each.y_m, 2)): each for each in others}.values())
        evidence.pictures.append(picture)
        if self._suits(picture) and self._has_apart(others, evidence.counted, iter(range(_MOST_TRIES))):
            evidence.counted += 1

    def is_met(self, evidence: Evidence) -> bool:
        return evidence.counted >= self.count

    def judge(self, evidence: Evidence) -> tuple[bool, str]:
        taken, text = evidence.pictures, f"{evidence.counted} of {self.count}"
        if len(taken) > evidence.counted:
            text += f", from {len(taken)} taken"
        if taken and self.min_score:
            text += f", best score {score_text(max(each.score for each in taken))}"
        if taken and self.place:
            text += f", nearest {min(math.dist(each[:2], self.place) for each in taken):.2f} m away"
        return self.is_met(evidence), text

    def _suits(self, picture: Picture, beside: Picture | None = None) -> bool:
        return (
            picture.score >= self.min_score
            and (self.place is None or math.dist(picture[:2], self.place) <= self.within_m)
            and (beside is None or math.dist(picture[:2], beside[:2]) >= self.apart_m)
        )

    def _has_apart(self, pictures: list[Picture], count: int, tries: Iterator[int]) -> bool:
        """Whether `count` of the pictures lie apart from each other."""
        return count == 0 or any(
            self._has_apart(
                [each for each in pictures[index + 1 :] if self._suits(each, first)], count - 1, tries
            )
            for (index, first), _ in zip(
                enumerate(pictures[: len(pictures) - count + 1]), tries, strict=False
            )
            if len(pictures) >= count
        )


CHECKS: dict[str, type[Check]] = {
    each.__name__.lower(): each for each in (At, Heading, Mast, Arm, Travelled, Visited, Pictures)
}


def checks_for(robot: Robot) -> dict[str, type[Check]]:
    """Those of the parts that it lacks are left out."""
    return {
        name: kind for name, kind in CHECKS.items() if name in robot.part_poses or kind not in (Mast, Arm)
    }


def parse_checks(lines: Sequence[str], known: Mapping[str, type[Check]] = CHECKS) -> tuple[Check, ...]:
    """Raises `InputError`, naming the line and its mistake. A line may hold several, between semicolons."""
    texts = [text for line in lines for text in unicodedata.normalize("NFKC", line).strip("; ").split(";")]
    if len(texts) > MOST_CHECKS:
        raise InputError(f"There are {len(texts)} checks. The limit is {MOST_CHECKS}.")
    return tuple(_parse(text, known) for text in texts)


def _parse(text: str, known: Mapping[str, type[Check]]) -> Check:
    name, *words = re.sub(r"\s*=\s*", "=", re.sub(r"[()]|,(?!\d)", " ", text.lower())).split() or [""]
    where = f"The check '{text.strip():.100}'"
    if (kind := known.get(name)) is None:
        raise InputError(f"{where} is of no known kind for this robot. {suggestion(name, known)}")
    values = dict(word.partition("=")[::2] for word in words)
    try:
        if len(values) < len(words) or not all(values.values()):
            raise InputError(f"{where} must give each value once, as KEY=VALUE. The form is: {kind.form}.")
        return kind.model_validate(values)
    except ValidationError as error:
        mistake = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
        what = {"missing": "is missing", "extra_forbidden": "is unknown"}.get(mistake["type"], mistake["msg"])
        what = what.removeprefix("Value error, ").replace("Input should", "must")
        fault = " ".join([*(f"{key!s:.40}" for key in mistake["loc"][:1]), what])
        raise InputError(f"{where}: {fault}. The form is: {kind.form}.") from None


@dataclass(frozen=True)
class Verdict:
    check: Check
    ok: bool
    measured: str

    def record(self) -> dict[str, object]:
        return {"check": str(self.check), "ok": self.ok, "measured": self.measured}


class Checklist:
    """The checks of one mission, who set them, and the evidence for each."""

    def __init__(
        self, checks: Sequence[Check] = (), by: Literal["operator", "planner"] | None = None
    ) -> None:
        self.checks, self.by = checks, by if checks else None
        self._evidence = [Evidence() for _ in checks]
        self._waiting = [pair for pair in zip(checks, self._evidence, strict=True) if pair[0].is_ordered]
        self._met: list[tuple[Check, Evidence]] = []
        self._never_failed: list[tuple[Check, Evidence]] | None = None  # None until the first state.
        self._held_at_first = False

    @property
    def shows_something(self) -> bool:
        """A planner's own checks show nothing if they held before it had run a step, or are too loose."""
        is_loose = self._held_at_first or any(check.is_loose for check in self.checks)
        return self.by == "operator" or (self.by is not None and not is_loose)

    @property
    def may_end_the_mission(self) -> bool:
        """One that held from the start says where to come back to, so it must have failed first."""
        left = self._never_failed
        return (
            left is not None and len(left) < len(self.checks) and all(check.is_a_bound for check, _ in left)
        )

    def note(
        self, state: RoverState, picture: Picture | None = None, *, path_m: tuple[float, float] = (0.0, 0.0)
    ) -> None:
        """Call it with each fresh state, and each picture that is kept. A picture counts for one check."""
        self._note_in_order(state, picture)
        is_first = self._never_failed is None
        pairs = zip(self.checks, self._evidence, strict=True) if is_first else self._never_failed or ()
        self._never_failed = [
            (check, each) for check, each in pairs if check.is_met(replace(each, state=state, path_m=path_m))
        ]
        if is_first:
            self._held_at_first = len(self._never_failed) == len(self.checks)

    def _note_in_order(self, state: RoverState, picture: Picture | None) -> None:
        for check, evidence in self._met:  # The rover may come nearer still.
            evidence.state = state
            check.note(evidence, None)
        while self._waiting:
            check, evidence = self._waiting[0]
            evidence.state = state
            check.note(evidence, picture)
            if not check.is_met(evidence):
                return
            picture = None
            self._met.append(self._waiting.pop(0))

    def verdicts(self, state: RoverState, path_m: tuple[float, float] = (0.0, 0.0)) -> tuple[Verdict, ...]:
        verdicts = []
        for check, evidence in zip(self.checks, self._evidence, strict=True):
            ok, measured = check.judge(replace(evidence, state=state, path_m=path_m))
            if any(evidence is later for _, later in self._waiting[1:]):
                measured = f"not its turn: '{self._waiting[0][0]}' comes first"
            elif not check.is_ordered and (state.stale or state.may_be_moving):
                ok, measured = False, "the state is stale" if state.stale else f"{measured}, but not still"
            verdicts.append(Verdict(check, ok, measured))
        return tuple(verdicts)
