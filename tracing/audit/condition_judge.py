"""Judges the condition of a check at each moment of a track. It shares no code with plans or the mission.

A track is rounded, so near a bound a condition may be both true and false. With no reading it is neither.
"""

import ast
import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from curiosity_bt.tracing.audit.track import Moment, Point, Setting

SLACK = 0.002  # The Trace rounds metres and radians to three places.
PATH_SLACK_M = 0.02
TIME_SLACK_S = 0.06
_SLACKS = {
    "x_m": SLACK,
    "y_m": SLACK,
    "heading_deg": math.degrees(SLACK),
    "travelled_m": PATH_SLACK_M,
    "elapsed_s": TIME_SLACK_S,
}
_SIGNAL_SLACK = 1e-3
_OPERATORS: dict[type[ast.AST], Any] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}


class Truth(NamedTuple):
    may_be_true: bool
    may_be_false: bool

    @property
    def is_true(self) -> bool:
        return self.may_be_true and not self.may_be_false


UNKNOWN = Truth(False, False)


def at_most(value: float, bound: float, slack: float = SLACK) -> Truth:
    return Truth(value <= bound + slack, value > bound - slack)


def driven(truths: Iterable[Truth], track: Sequence[Moment]) -> Iterator[Truth]:
    """Without what only a jump has made so. That shows again once the opposite has been left by driving."""
    last = shown = UNKNOWN
    jumps = None
    for truth, moment in zip(truths, track, strict=True):
        is_driven = moment.jumps == jumps
        if last == UNKNOWN:
            shown = truth
        else:
            shown = Truth(
                truth.may_be_true and (shown.may_be_true or (is_driven and last.may_be_false)),
                truth.may_be_false and (shown.may_be_false or (is_driven and last.may_be_true)),
            )
        last, jumps = truth, moment.jumps
        yield shown


class ConditionJudge:
    """In its track, `score` is the last picture's."""

    def __init__(self, track: Sequence[Moment], setting: Setting) -> None:
        self._track, self._setting = track, setting

    def truths(self, node: ast.expr, *, without_jumps: bool = False) -> list[Truth]:
        """Raises `ValueError` or `KeyError` for what is no condition."""
        if without_jumps and self._is_of_the_pose(node):
            return list(driven(self.truths(node), self._track))
        match node:
            case ast.UnaryOp(ast.Not(), inner):
                return [Truth(*each[::-1]) for each in self.truths(inner, without_jumps=without_jumps)]
            case ast.BoolOp(word, parts):
                if without_jumps and (place := [each for each in parts if self._is_of_the_pose(each)]):
                    parts = [ast.BoolOp(word, place), *(each for each in parts if each not in place)]
                true, false = (all, any) if isinstance(word, ast.And) else (any, all)
                rows = zip(*(self.truths(each, without_jumps=without_jumps) for each in parts), strict=True)
                return [Truth(true(e[0] for e in row), false(e[1] for e in row)) for row in rows]
            case ast.Compare(left, [sign], [right]):
                return [self._compared(left, _OPERATORS[type(sign)], right, each) for each in self._track]
            case ast.Call(ast.Name("inside"), [corners]):
                return [_inside(_value(corners), moment[:2]) for moment in self._track]
            case ast.Call(ast.Name("at")):
                return self._at(node)
            case ast.Constant(bool() as answer):
                return [Truth(answer, not answer)] * len(self._track)
        raise ValueError("no condition")

    def near(self, where: str | Point, within_m: float) -> list[Truth]:
        return [is_near(where, within_m, moment, self._setting) for moment in self._track]

    def _at(self, call: ast.Call) -> list[Truth]:
        given, named = list(map(_value, call.args)), {each.arg: _value(each.value) for each in call.keywords}
        given[:1] = given[0] if given and isinstance(given[0], list) else given[:1]
        is_named = "place" in named or any(isinstance(each, str) for each in given)
        named.update(
            zip(("place", "within_m") if is_named else ("x_m", "y_m", "within_m"), given, strict=False)
        )
        return self.near(
            str(named["place"]) if is_named else (named["x_m"], named["y_m"]), named.get("within_m", 0.5)
        )

    def _is_of_the_pose(self, node: ast.expr) -> bool:
        others = {
            "score",
            "elapsed_s",
            "travelled_m",
            "mast",
            *self._track[-1].parts,
            *self._track[-1].signals,
        }
        sides = (
            e for each in ast.walk(node) if isinstance(each, ast.Compare) for e in ast.iter_child_nodes(each)
        )
        return not any(isinstance(side, ast.Name) and side.id in others for side in sides)

    def _compared(self, left: ast.expr, compare: Any, right: ast.expr, moment: Moment) -> Truth:
        readings = {
            **dict.fromkeys(self._track[-1].signals),
            **moment.signals,
            **{name: getattr(moment, name) for name in ("x_m", "y_m", "score", "mast")},
            **moment.parts,
            "heading_deg": math.degrees(math.remainder(moment.yaw_rad, math.tau)),
            "elapsed_s": moment.time_s,
            "travelled_m": moment.path_m,
        }
        names = [
            each.id if isinstance(each, ast.Name) and each.id in readings else "" for each in (left, right)
        ]
        one, other = (
            readings[name] if name else _value(e) for name, e in zip(names, (left, right), strict=True)
        )
        if {one, other} & {None, "unknown"}:
            return UNKNOWN
        name = "".join(names)
        slack = _SLACKS.get(name, _SIGNAL_SLACK * (name in moment.signals))
        tried = (one - slack, one + slack, other) if slack and abs(one - other) <= slack else (one,)
        answers = {compare(each, other) for each in tried}
        if (
            name == "heading_deg" and abs(readings[name]) > 180 - slack
        ):  # It may be the other end of the range.
            answers = {True, False}
        return Truth(True in answers, False in answers)


def is_near(where: str | Point, within_m: float, moment: Moment, setting: Setting) -> Truth:
    point = setting.point(where, moment.time_s) if isinstance(where, str) else where
    return UNKNOWN if point is None else at_most(math.dist(point, moment[:2]), within_m)


def times_in(node: ast.expr) -> Iterator[float]:
    """Those with which it compares `elapsed_s`."""
    for each in (each for each in ast.walk(node) if isinstance(each, ast.Compare)):
        sides = [each.left, *each.comparators]
        if len(others := [e for e in sides if getattr(e, "id", "") != "elapsed_s"]) < len(sides):
            yield from map(_value, others)


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(word):
            return word
        case ast.List(items) | ast.Tuple(items):
            return list(map(_value, items))
        case ast.UnaryOp(ast.USub(), inner):
            return -float(_value(inner))
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](float(_value(left)), float(_value(right)))
    raise ValueError("no value")


def _inside(corners: list[list[float]], point: Point) -> Truth:
    """By the edges that a ray to +X crosses."""
    is_in, (x_m, y_m) = False, point
    for (x1, y1), (x2, y2) in zip(corners, [*corners[1:], corners[0]], strict=True):
        dx, dy = x2 - x1, y2 - y1
        share = min(1.0, max(0.0, ((x_m - x1) * dx + (y_m - y1) * dy) / (dx * dx + dy * dy or 1.0)))
        if math.dist(point, (x1 + share * dx, y1 + share * dy)) <= SLACK:
            return Truth(True, True)
        is_in ^= (y1 > y_m) != (y2 > y_m) and x_m < x1 + (y_m - y1) * dx / dy
    return Truth(is_in, not is_in)
