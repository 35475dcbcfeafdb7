"""Checks the arguments that the API's functions share. Each mistake raises `InputError`."""

import json
import numbers
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from curiosity_bt.agent.planner import Planner
from curiosity_bt.agent.registry import Named
from curiosity_bt.common.errors import InputError


def assignments_of(settings: Mapping[str, object] | None) -> tuple[str, ...]:
    if not isinstance(settings, Mapping | None):
        raise InputError(f"settings must map dotted keys to values (found {settings!r:.60}).")
    return tuple(
        f"{key}={json.dumps(value, ensure_ascii=False, default=str)}"
        for key, value in (settings or {}).items()
    )


def whole_number(name: str, value: Any, *, least: int | None = None) -> int:
    is_whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or (least is not None and value < least):
        raise InputError(
            f"{name} must be a whole "
            f"number{'' if least is None else f' of {least} or more'} (found {value!r:.60})."
        )
    return int(value)


def planner_of(value: Any) -> Named:
    if isinstance(value, str | Planner) or (isinstance(value, type) and issubclass(value, Planner)):
        return value
    raise InputError(f"planner must be a name, 'FILE.py:Class', or a Planner (found {value!r:.60}).")


def several(value: Any) -> list[Any]:
    """One value stands for a list of it."""
    return (
        []
        if value is None
        else list(value)
        if isinstance(value, Iterable) and not isinstance(value, str)
        else [value]
    )


def texts_of(name: str, value: Any) -> list[str]:
    values = several(value)
    if not all(isinstance(each, str | Path) for each in values):
        example = ", such as 'at x_m=8 y_m=4'" if name == "require" else ""
        raise InputError(f"{name} takes texts{example}.")
    return list(map(str, values))


def path_of(name: str, value: Any) -> Path | None:
    if value and not isinstance(value, str | os.PathLike):
        raise InputError(f"{name} must be a path (found {value!r:.60}).")
    return Path(value) if value else None


def goal_of(value: Any) -> str | None:
    if not isinstance(value, str | None):
        raise InputError(f"goal must be text (found {value!r:.60}).")
    return value
