"""Checks the arguments of the API's functions against their annotations."""

import functools
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ParamSpec, TypeVar

from pydantic import BeforeValidator, ConfigDict, ValidationError, validate_call

from curiosity_bt.common.errors import InputError, suggestion

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_PLANNER = "a name, 'FILE.py:Class', or a Planner"
# For a union, pydantic would name only its first side.
_FORMS = {
    "require": "a check such as 'at x_m=8 y_m=4', or a list of them",
    "plan": "the text of a plan, such as Path(FILE).read_text() gives",
    "planner": _PLANNER,
    "planners": f"a list, each {_PLANNER}",
    "scenario": "a name or a path",
    "scenarios": "a list of names or paths",
    "models": "a list of names",
    "catalogues": "a list of names",
    "config": "a path",
    "out": "a path",
    "approve": "True, False, or a function that is given each proposal",
    "settings": "a mapping from dotted keys to values",
    "variants": "a mapping from names to config folders, or to settings",
}


def checked(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """A bad argument raises `InputError`."""
    validating = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function)
    names = [name for name in function.__annotations__ if name != "return"]

    @functools.wraps(function)
    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        try:
            return validating(*arguments, **keywords)
        except ValidationError as error:
            if error.title != function.__qualname__:  # It comes from the user's own code.
                raise
            mistake = error.errors()[0]
            name = names[place] if isinstance(place := mistake["loc"][0], int) else place
            if mistake["type"] == "unexpected_positional_argument":
                raise InputError(f"{error.title} takes {name} by name only, as {name}=...") from None
            if name not in names:
                raise InputError(f"{error.title} takes no '{name}'. {suggestion(name, names)}") from None
            must = (
                f"must be {_FORMS[name]}"
                if name in _FORMS
                else mistake["msg"].replace("Input should", "must")
            )
            raise InputError(f"{name} {must} (found {mistake['input']!r:.60}).") from None

    return call


def listed(value: Any) -> list[Any]:
    """One value stands for a list of it."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return [] if value is None else [value]


SEVERAL = BeforeValidator(listed)


def assignments_of(settings: Mapping[str, object] | None) -> tuple[str, ...]:
    return tuple(
        f"{key}={json.dumps(value, ensure_ascii=False, default=str)}"
        for key, value in (settings or {}).items()
    )
