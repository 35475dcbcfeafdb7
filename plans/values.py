"""Works out what a plan's arguments stand for."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from curiosity_bt.plans.model import Call, Expression, Items, Name, Operation, PlanError, Value
from curiosity_bt.plans.parser import LARGEST_NUMBER
from curiosity_bt.plans.printer import expression_text

Variables = Mapping[str, Any]
"""Those of the loops round a line, and the parameters of its skill."""

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}


def value_of(expression: Expression, variables: Variables) -> Any:
    """A number, a text or a tuple. A name that is no variable is a bare word. Raises `PlanError`."""
    match expression:
        case Value(value):
            return value
        case Name(name):
            return variables.get(name, name)
        case Items(items):
            return tuple(value_of(each, variables) for each in items)
        case Operation(sign, operands) if sign in _ARITHMETIC:
            *left, right = (number_of(each, variables) for each in operands)
            if right == 0 and sign in ("/", "//", "%"):
                raise PlanError("it divides by 0")
            if abs(result := _ARITHMETIC[sign](left[0] if left else 0, right)) > LARGEST_NUMBER:
                raise PlanError(f"a number is past the limit of {LARGEST_NUMBER:,.0f}")
            return round(result, 9)
    raise PlanError(f"{expression_text(expression):.60} is not a number, a text or a list")


def number_of(expression: Expression, variables: Variables) -> float:
    if not is_number(value := value_of(expression, variables)):
        raise PlanError(
            f"{expression_text(expression):.60} is not a number. Arithmetic takes numbers and loop variables"
        )
    number: float = value
    return number


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def rounds_of(over: Expression, variables: Variables) -> Sequence[Any]:
    """What a `for` goes through."""
    if isinstance(over, Call) and over.name == "range":
        bounds = [number_of(each, variables) for each in over.arguments]
        if (
            over.keywords
            or not 1 <= len(bounds) <= 3
            or bounds[2:] == [0]
            or any(each % 1 for each in bounds)
        ):
            raise PlanError("range takes one to three whole numbers. For others, write a list")
        return range(*map(int, bounds))
    if isinstance(over, Call) or not isinstance(items := value_of(over, variables), tuple):
        raise PlanError("a for loop goes through range(...) or a list")
    return items
