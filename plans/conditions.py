"""A question about measured state, for plans and checks alike."""

import functools
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from curiosity_bt.common.errors import suggestion
from curiosity_bt.plans.model import Call, Expression, Name, Operation, PlanError, Value, names_in
from curiosity_bt.plans.printer import expression_text
from curiosity_bt.plans.values import Variables, is_number, number_of, value_of
from curiosity_bt.world.places import Places

AT_M = 0.5
NUMBERS = ("score", "x_m", "y_m", "heading_deg", "elapsed_s", "travelled_m")
"""The readings of every robot. Its signals and its parts are further ones."""
POINT = ("x_m", "y_m")
POSE = (*POINT, "heading_deg")

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MOST_CORNERS = 200


class Unknown(Exception):
    """A condition needs a reading that is stale, or that there has not been yet."""


class Measured(NamedTuple):
    """What conditions are judged on. A reading that is stale or missing is None."""

    readings: Mapping[str, float | str | None]
    places: Places

    def __call__(self, name: str) -> Any:
        if (value := self.readings.get(name)) is None:
            raise Unknown("no picture has been taken yet" if name == "score" else f"{name} is stale")
        return value


@dataclass(frozen=True)
class Vocabulary:
    """What the conditions of one robot may name."""

    signals: Mapping[str, tuple[float, float]]
    """Each with the least and the most that it can be."""
    parts: Mapping[str, Sequence[str]]
    """Each with its poses."""
    places: Places

    @property
    def numbers(self) -> dict[str, tuple[float, float]]:
        bounds = dict.fromkeys(NUMBERS, (-math.inf, math.inf))
        return {**self.signals, **bounds, "score": (0, 1), "heading_deg": (-180, 180)}


@dataclass(frozen=True)
class Comparison:
    reading: str
    sign: str
    value: float | str

    def holds(self, measured: Measured) -> bool:
        return _COMPARISONS[self.sign](measured(self.reading), self.value)


@dataclass(frozen=True)
class At:
    where: str | tuple[float, float]
    """The name of a place, or X and Y."""
    within_m: float = AT_M

    def holds(self, measured: Measured) -> bool:
        if not isinstance(point := self.where, tuple):
            if (place := measured.places.get(point)) is None:
                raise Unknown(f"the place '{point}' has not been marked yet")
            point = place.point
        return math.dist((measured("x_m"), measured("y_m")), point) <= self.within_m


@dataclass(frozen=True)
class Inside:
    corners: tuple[tuple[float, float], ...]

    def holds(self, measured: Measured) -> bool:
        import shapely

        return bool(shapely.intersects_xy(_polygon(self.corners), measured("x_m"), measured("y_m")))


@dataclass(frozen=True)
class Not:
    condition: "Condition"

    def holds(self, measured: Measured) -> bool:
        return not self.condition.holds(measured)


@dataclass(frozen=True)
class AllOf:
    """With no conditions it always holds."""

    conditions: tuple["Condition", ...] = ()

    def holds(self, measured: Measured) -> bool:
        return all(each.holds(measured) for each in self.conditions)


@dataclass(frozen=True)
class AnyOf:
    conditions: tuple["Condition", ...] = ()

    def holds(self, measured: Measured) -> bool:
        return any(each.holds(measured) for each in self.conditions)


Condition = Comparison | At | Inside | Not | AllOf | AnyOf
"""Its `holds` raises `Unknown` if it needs a reading that is stale."""
ALWAYS, NEVER = AllOf(), AnyOf()


def condition_of(expression: Expression, vocabulary: Vocabulary, variables: Variables) -> Condition:
    """Raises `InputError` if it is no condition, or names what this robot does not have."""
    match expression:
        case Value(bool() as always):
            return ALWAYS if always else NEVER
        case Operation("not" | "and" | "or" as word, operands):
            inner = tuple(condition_of(each, vocabulary, variables) for each in operands)
            return Not(inner[0]) if word == "not" else AllOf(inner) if word == "and" else AnyOf(inner)
        case Operation(sign, (left, right)) if sign in _COMPARISONS:
            return _comparison(left, sign, right, vocabulary, variables)
        case Call("at"):
            return _at(expression, vocabulary.places, variables)
        case Call("inside", (corners,), ()):
            return _inside(value_of(corners, variables))
    raise PlanError(
        f"{expression_text(expression):.60} is no condition. Compare one of "
        f"{', '.join([*vocabulary.numbers, *vocabulary.parts])} with a value, "
        "or use at(...), inside([...]), and, or and not"
    )


def atoms_in(condition: Condition) -> Iterator[Comparison | At | Inside]:
    if isinstance(condition, Not):
        yield from atoms_in(condition.condition)
    elif isinstance(condition, AllOf | AnyOf):
        for each in condition.conditions:
            yield from atoms_in(each)
    else:
        yield condition


def readings_in(condition: Condition) -> list[str]:
    """Those that it looks at."""
    names = ([each.reading] if isinstance(each, Comparison) else POINT for each in atoms_in(condition))
    return list(dict.fromkeys(name for each in names for name in each))


def reduced(condition: Condition, put: Callable[[Condition], Condition | None]) -> Condition:
    """Each part is replaced by what `put` gives for it, if anything. What that settles is left out."""
    if (other := put(condition)) is not None:
        return other
    if isinstance(condition, Not):
        inner = reduced(condition.condition, put)
        return NEVER if inner == ALWAYS else ALWAYS if inner == NEVER else Not(inner)
    if isinstance(condition, AllOf | AnyOf):
        idle, decisive = (ALWAYS, NEVER) if isinstance(condition, AllOf) else (NEVER, ALWAYS)
        left = tuple(one for each in condition.conditions if (one := reduced(each, put)) != idle)
        return decisive if decisive in left else left[0] if len(left) == 1 else type(condition)(left)
    return condition


def left_open(condition: Condition, measured: Measured) -> Condition:
    """`ALWAYS` or `NEVER` if the readings that are known settle it. Otherwise, what it still depends on."""

    def answer(part: Condition) -> Condition | None:
        try:
            return (
                None if isinstance(part, Not | AllOf | AnyOf) else ALWAYS if part.holds(measured) else NEVER
            )
        except Unknown:
            return None

    return reduced(condition, answer)


def _comparison(
    left: Expression, sign: str, right: Expression, vocabulary: Vocabulary, variables: Variables
) -> Condition:
    readings = [name for name in (*vocabulary.numbers, *vocabulary.parts) if name not in variables]
    if isinstance(right, Name) and right.name in readings:
        left, sign, right = right, _MIRRORED.get(sign, sign), left
    if not (isinstance(left, Name) and left.name in readings):
        for name in (name for name in names_in(left) if name not in variables):
            if name in readings:
                raise PlanError(f"{name} must stand alone on one side of the comparison")
            raise PlanError(f"'{name:.40}' is not measured. {suggestion(name, readings).rstrip('.')}")
        read = value_of if sign in ("==", "!=") else number_of
        return ALWAYS if _COMPARISONS[sign](read(left, variables), read(right, variables)) else NEVER
    if poses := vocabulary.parts.get(left.name):
        if sign not in ("==", "!=") or (pose := value_of(right, variables)) not in poses:
            raise PlanError(f"compare {left.name} by == or != with one of: {', '.join(poses)}")
        return Comparison(left.name, sign, pose)
    number, (least, most) = number_of(right, variables), vocabulary.numbers[left.name]
    if not least <= number <= most:
        raise PlanError(f"{left.name} runs from {least:g} to {most:g}, so it is never {number:g}")
    return Comparison(left.name, sign, number)


def _at(call: Call, places: Places, variables: Variables) -> At:
    given = [value_of(each, variables) for each in call.arguments]
    given[:1] = given[0] if given and isinstance(given[0], tuple) else given[:1]
    named = {key: value_of(each, variables) for key, each in call.keywords}
    is_place = "place" in named or bool(given and isinstance(given[0], str))
    keys = ("place", "within_m") if is_place else ("x_m", "y_m", "within_m")
    values = {"within_m": AT_M, **dict(zip(keys, given, strict=False)), **named}
    is_whole = len(given) <= len(keys) and values.keys() == {*keys} and not named.keys() & keys[: len(given)]
    if not (is_whole and all(is_number(values[key]) for key in keys[is_place:]) and values["within_m"] > 0):
        raise PlanError('the form is at("place") or at(x_m, y_m), perhaps with a within_m above 0')
    where = places.name_of(str(values["place"])) if is_place else (values["x_m"], values["y_m"])
    return At(where, values["within_m"])


def _inside(corners: Any) -> Inside:
    def is_point(corner: Any) -> bool:
        return isinstance(corner, tuple) and len(corner) == 2 and all(map(is_number, corner))

    if not (
        isinstance(corners, tuple) and 3 <= len(corners) <= _MOST_CORNERS and all(map(is_point, corners))
    ):
        raise PlanError(f"inside takes a list of 3 to {_MOST_CORNERS} corners, each (x_m, y_m)")
    if not _polygon(corners).is_valid:
        raise PlanError("the polygon's edges cross, or lie on one line. List its corners in order")
    return Inside(corners)


@functools.lru_cache(maxsize=64)
def _polygon(corners: tuple[tuple[float, float], ...]) -> Any:
    import shapely  # It is slow to import, and few missions need it.

    shapely.prepare(polygon := shapely.Polygon(corners))
    return polygon
