"""Turns a well-formed choice into one that the catalogue can run, and says what it changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from curiosity_bt.agent.llm.reply_checker import ModelReply, Rejected
from curiosity_bt.agent.llm.schema import parameter_fields
from curiosity_bt.behaviors.checks import Checklist, Moment, checks_for, parse_checks
from curiosity_bt.behaviors.readings import vocabulary_of
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.schema.robot import Robot
from curiosity_bt.plans.model import PlanError
from curiosity_bt.plans.parser import parse_plan
from curiosity_bt.plans.printer import plain_steps
from curiosity_bt.rover.vocabulary import RoverState
from curiosity_bt.tracing.payloads import Change
from curiosity_bt.tracing.text import printable
from curiosity_bt.trees.catalogue import Catalogue
from curiosity_bt.trees.compiler import compile_plan
from curiosity_bt.trees.parameters import Call, Parameter, Params
from curiosity_bt.world.places import Places

FALLBACK = "report_status"


@dataclass(frozen=True)
class Sanitized:
    subtree: str
    params: Params
    changes: tuple[Change, ...]


def checked_plan(reply: ModelReply, catalogue: Catalogue, places: Places) -> str:
    """The text of its plan. Raises `Rejected`: a plan is never cut short or guessed at."""
    text = reply.plan or plain_steps(_as_written(each, catalogue) for each in reply.choices)
    try:
        compile_plan(parse_plan(text), catalogue, places)
    except PlanError as error:
        raise Rejected(f"the plan has a mistake, and nothing ran: {printable(error)}") from None
    return text


def _as_written(choice: Mapping[str, Any], catalogue: Catalogue) -> Call:
    """Without the parameters of other subtrees, which a model may fill in too."""
    name = choice["subtree"].strip().lower()
    if name not in catalogue:
        raise Rejected(f"no step '{name:.60}' is offered. {suggestion(name, catalogue.offered)}".rstrip("."))
    parameters = catalogue.offered[name].parameters_for(_placed(choice))
    given = ((each, choice[each.name]) for each in parameters if choice.get(each.name) is not None)
    try:
        return Call(
            name, {each.name: each.typed(one) if isinstance(one, str) else one for each, one in given}
        )
    except InputError as error:
        raise Rejected(printable(error).rstrip(".")) from None


def _placed(choice: Mapping[str, Any]) -> dict[str, Any]:
    return {"place": choice["place"]} if choice.get("place") else {}


def sanitize_checks(require: object, robot: Robot, places: Places, state: RoverState) -> tuple[str, ...]:
    """The checks in their plain form. Raises `Rejected`: a check is never guessed."""
    lines = [require] if isinstance(require, str) else require or []
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise Rejected('"require" must be a list of texts, each one check')
    try:
        checks = parse_checks(
            [line for line in lines if line.strip()], checks_for(robot), vocabulary_of(robot, places)
        )
    except InputError as error:
        raise Rejected(f'{printable(error)} If you cannot write checks, send "require": []') from None
    (checklist := Checklist(checks)).note(Moment(state, places))
    if checklist.broken:
        raise Rejected(
            printable(f"the check '{checklist.broken.check}' is broken already, so it can never hold")
        )
    return tuple(map(str, checks))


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
    for parameter in subtree.parameters_for(_placed(choice)):
        given = choice.get(parameter.name)
        if given is None and parameter.is_optional and parameter.default is None:
            continue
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
    if given is None and not parameter.is_optional:
        raise Rejected(f'"choice" lacks "{parameter.name}" ({parameter.hint})')
    try:
        return parameter.repair(given)
    except ValueError as error:
        raise Rejected(f'"{parameter.name}" {error}') from None
