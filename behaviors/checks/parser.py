"""Reads checks as people and models type them."""

import itertools
import json
import re
import unicodedata
from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from curiosity_bt.behaviors.checks.base import Check
from curiosity_bt.behaviors.checks.kinds import (
    At,
    Heading,
    Lasts,
    Mast,
    Travelled,
    Turned,
    Visited,
    Visits,
    check_of,
)
from curiosity_bt.behaviors.checks.pictures import Pictures
from curiosity_bt.behaviors.checks.temporal import Ends, Never, Sometime, Temporal
from curiosity_bt.common.errors import InputError, suggestion
from curiosity_bt.config.schema.robot import Robot
from curiosity_bt.plans.conditions import Vocabulary
from curiosity_bt.plans.parser import parse_expression

MOST_CHECKS = 20
LONGEST_LINE = 10_000
CHECKS: dict[str, type[Check]] = {
    each.__name__.lower(): each
    for each in (
        At,
        Heading,
        Mast,
        Travelled,
        Turned,
        Lasts,
        Visited,
        Pictures,
        Visits,
        Never,
        Sometime,
        Ends,
    )
}

_QUOTED = r"""(?<!\w)(?:"(?:[^"\\]|\\.)*"|'[^']*'|“[^”]*”|‘[^’]*’|「[^」]*」)"""
_NUMBER = r"[-−+]?[\d.]+(?:e[-+]?\d+)?"
_POINT = re.compile(rf"[(\[]?\s*({_NUMBER})\s*,\s*({_NUMBER})\s*[)\]]?")
_PAIR = re.compile(
    rf"[\s(),]*(\w+)\s*=\s*({_QUOTED}|[(\[][^=()\[\]]*[)\]]|(?:[^\s(),=]|,(?=[-−.\d]))+)(?=[\s(),]|$)[\s(),]*"
)


def checks_for(robot: Robot) -> dict[str, type[Check]]:
    """With one for each of its parts, and for the mast if it has one."""
    kinds: dict[str, type[Check]] = {}
    for name, kind in CHECKS.items():
        if kind is not Mast or robot.has_mast:
            kinds[name] = kind
        if kind is Mast:
            kinds.update((part, check_of(part, tuple(each.poses))) for part, each in robot.fitted.items())
    return kinds


def parse_checks(
    lines: Sequence[str], known: Mapping[str, type[Check]] = CHECKS, vocabulary: Vocabulary | None = None
) -> tuple[Check, ...]:
    """Raises `InputError`, naming the line and its mistake. A line may hold several, between semicolons.

    Without a `vocabulary` the names in them are not looked up, and they can be printed but not yet judged.
    """
    if (longest := max(map(len, lines), default=0)) > LONGEST_LINE:
        raise InputError(f"A check has {longest:,} characters. The limit is {LONGEST_LINE:,}.")
    plain = (unicodedata.normalize("NFKC", line).strip("; ") for line in lines)
    texts = [text.strip() for line in plain for text in _split(line, ";")[::2]]
    if len(texts) > MOST_CHECKS:
        raise InputError(f"There are {len(texts)} checks. The limit is {MOST_CHECKS}.")
    return tuple(_parse(text, known, vocabulary) for text in texts)


def _split(text: str, between: str) -> list[str]:
    """Outside of quotes. What stands between two pieces is kept too."""
    cuts = (each for each in re.finditer(f"{_QUOTED}|({between})", text, re.IGNORECASE) if each[1])
    ends = [0, *(at for each in cuts for at in each.span()), len(text)]
    return [text[start:end] for start, end in itertools.pairwise(ends)]


def _parse(text: str, known: Mapping[str, type[Check]], vocabulary: Vocabulary | None) -> Check:
    name = re.split(r"[\s(]", text, maxsplit=1)[0]
    where, rest = f"The check '{text:.100}'", text[len(name) :]
    if (kind := known.get(name.lower())) is None:
        raise InputError(f"{where} is of no known kind for this robot. {suggestion(name.lower(), known)}")
    try:
        check = (
            _of_conditions(kind, rest) if issubclass(kind, Temporal) else kind.model_validate(_values(rest))
        )
        return check.known_to(vocabulary) if vocabulary else check
    except InputError as error:
        fault = str(error).rstrip(".")
    except ValidationError as error:
        mistake = max(error.errors(), key=lambda each: each["type"] == "extra_forbidden")
        what = {"missing": "is missing", "extra_forbidden": "is unknown"}.get(mistake["type"], mistake["msg"])
        what = what.removeprefix("Value error, ").replace("Input should", "must")
        fault = " ".join([*(f"{key!s:.40}" for key in mistake["loc"][:1]), what])
    raise InputError(f"{where}: {fault}{'.' * (not fault.endswith('?'))} The form is: {kind.form}.")


def _of_conditions(kind: type[Temporal], text: str) -> Check:
    pieces = _split(text, r"\b(?:before|after)\b")
    words = [each.lower() for each in pieces[1::2]]
    if len(words) > 1 or not {*words} <= {*kind.words}:
        raise InputError(f"'{words[-1]}' cannot stand there")
    plain = (re.sub(_QUOTED, lambda each: _in_plain_quotes(each[0]), piece) for piece in pieces[::2])
    try:
        return kind(written=tuple(map(parse_expression, plain)), word="".join(words))
    except InputError as error:
        raise InputError(
            f'{error}. A condition is as in a plan: at("ridge"), x_m > 3, arm == "open"'
        ) from None


def _values(text: str) -> dict[str, object]:
    values: dict[str, object] = {}
    while text.strip("(), "):
        if (pair := _PAIR.match(text)) is None or (key := pair[1].lower()) in values:
            raise InputError("it must give each value once, as KEY=VALUE, and a name with spaces in quotes")
        value, text = pair[2], text[pair.end() :]
        if key == "of" and (point := _POINT.fullmatch(value)):
            values[key] = point.groups()
        else:
            value = _unquoted(value) if re.fullmatch(_QUOTED, value) else value
            values[key] = value if key in ("place", "of") else value.lower()
    return values


def _in_plain_quotes(text: str) -> str:
    return text if text[0] in "\"'" else json.dumps(text[1:-1], ensure_ascii=False)


def _unquoted(text: str) -> str:
    return re.sub(r"""\\(["\\])""", r"\1", text[1:-1]) if text[0] == '"' else text[1:-1]
