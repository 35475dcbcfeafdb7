"""Turns a well-formed choice into one that the scene can run, and says what it changed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from curiosity_bt.agent.director import Rejected
from curiosity_bt.agent.schema import parameter_fields
from curiosity_bt.config.fields import typed_number
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.parameters import Amount, Option, Parameter, Params, Text

FALLBACK = "report_status"


@dataclass(frozen=True)
class Change:
    kind: Literal["blocked", "replaced", "removed"]
    name: str
    text: str
    """What the model is told."""


@dataclass(frozen=True)
class Sanitized:
    subtree: str
    params: Params
    changes: tuple[Change, ...]


def sanitize(choice: Mapping[str, Any], catalogue: Catalogue, stand_ins: Mapping[str, str]) -> Sanitized:
    """Raises `Rejected` where only the model can know what it meant."""
    name = choice["subtree"][:80].strip().lower()
    if name not in catalogue:
        stand_in = stand_ins.get(name, stand_ins.get("default", FALLBACK))
        if stand_in not in catalogue or catalogue.offered[stand_in].moves:
            stand_in = FALLBACK
        why = "is not offered" if name in catalogue.known else "does not exist"
        return Sanitized(stand_in, {}, (Change("blocked", name, f"{name} {why}, so {stand_in} ran instead"),))
    subtree = catalogue.offered[name]
    params: dict[str, Any] = {}
    changes = []
    for parameter in subtree.parameters:
        given = choice.get(parameter.name)
        value = params[parameter.name] = _value(parameter, given)
        if value != given and given is not None:
            text = f"{parameter.name} {given!r:.40} became {value!r:.40} ({parameter.hint})"
            changes.append(Change("replaced", parameter.name, text))
    # The schema makes the model fill in the other subtrees' parameters too, and those mean nothing.
    fields = parameter_fields(catalogue).keys()
    expected = {"subtree", *(fields if fields <= choice.keys() else params)}
    for extra in choice:
        if extra not in expected:
            changes.append(Change("removed", extra, f"{name} takes no {extra}, so that was dropped"))
    return Sanitized(name, params, tuple(changes))


def _value(parameter: Parameter, given: Any) -> Any:
    if isinstance(parameter, Text):
        return "" if given is None else str(given)[: parameter.max_length]
    if given is None:
        raise Rejected(f'"choice" lacks "{parameter.name}" ({parameter.hint})')
    if isinstance(parameter, Option):
        for word in parameter.words:
            if word.lower() == str(given).strip().lower():
                return word
        raise Rejected(f'"{parameter.name}" must be {parameter.hint}')
    return _amount(parameter, given)


def _amount(parameter: Amount, given: Any) -> float:
    try:
        number = float(typed_number(given))
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise Rejected(f'"{parameter.name}" must be a finite number above 0 ({parameter.hint})')
    return float(min(max(number, parameter.minimum), parameter.maximum))
