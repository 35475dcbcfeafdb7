"""Judges checks again over a whole track, for `audit` and campaigns. It shares no code with the mission's."""

import ast
import bisect
import itertools
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from curiosity_bt.tracing.audit.condition_judge import (
    PATH_SLACK_M,
    SLACK,
    TIME_SLACK_S,
    UNKNOWN,
    ConditionJudge,
    Truth,
    at_most,
    driven,
    is_near,
    times_in,
)
from curiosity_bt.tracing.audit.track import Moment, Point, Setting

_TEXT = r'"(?:[^"\\]|\\.)*"'
_UNREADABLE = (ArithmeticError, LookupError, RecursionError, SyntaxError, TypeError, ValueError)
_LEFT_M = 0.1  # This far outside of a place, a visit is over.
_SWAY_DEG = 0.5
_PICTURE_SLACK_S = 0.25  # A picture is kept a tick or two after it was taken.
_MOST_TRIES = 30_000  # Far more than the mission makes. With no bound, the search could take hours.
_Taken = tuple[Point, Point, float]  # Where, where by driving alone, and when.


def failing(checks: Sequence[str], track: Sequence[Moment], setting: Setting | None = None) -> list[str]:
    """The checks that do not hold. One that cannot be read does not hold."""
    return _Judge(checks, track, setting or Setting(), only_prohibitions=False).failing()


def broken(checks: Sequence[str], track: Sequence[Moment], setting: Setting) -> list[str]:
    """The checks whose `never` or upper bound the track has passed."""
    return _Judge([*filter(is_a_prohibition, checks)], track, setting, only_prohibitions=True).failing()


def is_a_prohibition(check: str) -> bool:
    return bool(re.match(r"never |(travelled|turned|lasts|visits) .*\bmax\w*=", check))


class _Judge:
    def __init__(
        self, checks: Sequence[str], track: Sequence[Moment], setting: Setting, *, only_prohibitions: bool
    ) -> None:
        self._checks, self._setting, self._only_prohibitions = checks, setting, only_prohibitions
        self._poses: list[Moment] = []  # With the last picture's score.
        self._pictures: list[tuple[int, Moment]] = []  # Each with the pose at which it was kept.
        score = setting.last_score
        for moment in self._with_a_moment_at(self._times(), track):
            if moment.score is None:
                self._poses.append(moment._replace(score=score))
            elif self._poses:
                score = moment.score
                self._poses.append(self._poses[-1]._replace(score=score, time_s=moment.time_s))
                self._pictures.append((len(self._poses) - 1, moment))
        self._conditions = ConditionJudge(self._poses, setting)
        self._turn = 0  # The pose from which the next ordered check counts.

    def failing(self) -> list[str]:
        return [check for check in self._checks if not self._holds(check)]

    def _holds(self, check: str) -> bool:
        name, _, rest = check.partition(" ")
        try:
            if name in ("never", "sometime", "ends"):
                return self._in_time(name, *_conditions_in(rest))
            given = dict(re.findall(rf"(\w+)=({_TEXT}|\S+)", rest))
            if name in ("visited", "pictures"):
                met = self._when_visited(given) if name == "visited" else self._when_taken(given)
                self._turn = len(self._poses) if met is None else met
                return met is not None
            return self._visits(given) if name == "visits" else self._ends_so(name, given)
        except _UNREADABLE:
            return False

    def _times(self) -> list[float]:
        """Those at which something changes though the rover may stand."""
        times = [from_s for _, from_s in self._setting.places.values()]
        for check in (each for each in self._checks if "elapsed_s" in each):
            try:
                times += [
                    float(t) for each in _conditions_in(check.partition(" ")[2])[1] for t in times_in(each)
                ]
            except _UNREADABLE:
                continue
        return times

    @staticmethod
    def _with_a_moment_at(times: Iterable[float], track: Sequence[Moment]) -> list[Moment]:
        track = list(track)
        for time_s in set(times):
            at = bisect.bisect_right(track, time_s, key=lambda each: each.time_s)
            last = next((each for each in reversed(track[:at]) if each.score is None), None)
            if last and at < len(track):
                track.insert(at, last._replace(time_s=time_s))
        return track

    def _in_time(self, name: str, word: str, nodes: list[ast.expr]) -> bool:
        first = self._conditions.truths(nodes[0], without_jumps=name != "never")
        if name == "ends":
            return first[-1].may_be_true and not word
        if word == "before":
            second = self._conditions.truths(nodes[1], without_jumps=True)
            first = first[: next((at for at, each in enumerate(second) if each.may_be_true), None)]
        elif word:
            times = [at for at, each in enumerate(self._conditions.truths(nodes[1])) if each.is_true]
            if not times:
                return True
            first = first[times[0 if name == "never" else -1] :]
        if name == "never":
            return not any(each.is_true for each in first)
        return any(each.may_be_true for each in first)

    def _ends_so(self, name: str, given: dict[str, str]) -> bool:
        end = self._poses[-1]
        match name:
            case "heading":
                wanted_rad, within_rad = (
                    math.radians(float(e)) for e in (given["deg"], given.get("within_deg", 10))
                )
                off_rad = (abs(math.remainder(each.yaw_rad - wanted_rad, math.tau)) for each in self._poses)
                return self._shown(at_most(each, within_rad) for each in off_rad)[-1]
            case "travelled":
                return self._is_within(given, "_m", end.path_m, PATH_SLACK_M)
            case "lasts":
                return self._is_within(given, "_s", end.time_s, TIME_SLACK_S)
            case "turned":
                return self._is_within(given, "_deg", self._turned_deg(), 3 * _SWAY_DEG)
            case _ if "state" in given:
                return given["state"] == {"mast": end.mast, **end.parts}.get(name)
        return name == "at" and self._shown(self._conditions.near(*_place_in(given)))[-1]

    def _is_within(self, given: dict[str, str], unit: str, value: float, slack: float) -> bool:
        least = 0.0 if self._only_prohibitions else float(given.get(f"min{unit}", 0))
        return least - slack <= value <= float(given.get(f"max{unit}", "inf")) + slack

    def _turned_deg(self) -> float:
        """From each far end of a swing to the next."""
        ends, now_deg = [0.0, 0.0], 0.0
        for before, moment in itertools.pairwise(self._poses):
            if before.jumps == moment.jumps:
                turn_rad = moment.yaw_rad - moment.corrected[2] - before.yaw_rad + before.corrected[2]
                now_deg += math.degrees(math.remainder(turn_rad, math.tau))
            if (now_deg - ends[-1]) * (ends[-1] - ends[-2]) > 0:
                ends[-1] = now_deg
            elif abs(now_deg - ends[-1]) > _SWAY_DEG:
                ends.append(now_deg)
        return sum(abs(later - earlier) for earlier, later in itertools.pairwise(ends))

    def _shown(self, truths: Iterable[Truth]) -> list[bool]:
        return [each.may_be_true for each in driven(truths, self._poses)]

    def _visits(self, given: dict[str, str]) -> bool:
        where, within_m = _place_in(given)

        def arrivals(slack: float) -> list[int]:
            found, was_there = [], None
            for at, moment in enumerate(self._poses):
                point = self._setting.point(where, moment.time_s) if isinstance(where, str) else where
                if point is not None:
                    reach_m = within_m + (_LEFT_M - slack if was_there else slack)
                    is_there = math.dist(point, moment[:2]) <= reach_m
                    found += [at] * (is_there and was_there is False)
                    was_there = is_there
            return found

        by_driving = sum(self._poses[at].jumps == self._poses[at - 1].jumps for at in arrivals(SLACK))
        is_enough = self._only_prohibitions or by_driving >= int(given.get("min", 0))
        return is_enough and len(arrivals(-SLACK)) <= float(given.get("max", "inf"))

    def _when_visited(self, given: dict[str, str]) -> int | None:
        is_there = self._shown(self._conditions.near(*_place_in(given)))
        return next((at for at in range(self._turn, len(is_there)) if is_there[at]), None)

    def _when_taken(self, given: dict[str, str]) -> int | None:
        demands: list[Callable[[Moment], Truth]] = []
        if given.keys() & {"place", "x_m"}:
            place = _place_in(given)
            demands.append(lambda moment: is_near(*place, moment, self._setting))
        if "of" in given:
            demands.append(lambda moment: self._aims_at(given["of"], moment))
        by_a_jump = {
            at
            for truths in ([demand(each) for each in self._poses] for demand in demands)
            for at, is_shown in enumerate(self._shown(truths))
            if truths[at].is_true and not is_shown
        }
        apart_m, apart_s = (float(given.get(key, 0)) for key in ("apart_m", "apart_s"))

        def lie_apart(one: _Taken, other: _Taken) -> bool:
            away_m = min(math.dist(one[0], other[0]), math.dist(one[1], other[1]))
            return away_m >= apart_m - SLACK and abs(one[2] - other[2]) >= apart_s - _PICTURE_SLACK_S

        taken: list[_Taken] = []
        counted = 0
        for number, (at, picture) in enumerate(self._pictures):
            is_good = (picture.score or 0.0) >= float(given.get("min_score", 0))
            if at < self._turn or at in by_a_jump or not is_good or not all(e(picture)[0] for e in demands):
                continue
            if apart_m > SLACK and not apart_s and any(picture[:2] == each[0] for each in taken):
                continue
            one = (picture[:2], self._as_driven(picture, at), picture.time_s)
            counted += _has_apart([each for each in taken if lie_apart(each, one)], counted, lie_apart)
            taken.append(one)
            if counted >= int(given.get("count", 1)):
                del self._pictures[: number + 1]  # A picture counts for one check.
                return at
        return None

    def _aims_at(self, word: str, moment: Moment) -> Truth:
        point = ast.literal_eval(word) if word[0] == "(" else self._setting.point(_name(word), moment.time_s)
        if point is None:
            return UNKNOWN
        to_rad = math.atan2(point[1] - moment.y_m, point[0] - moment.x_m)
        slack = SLACK * (1 + 1 / max(math.dist(point, moment[:2]), SLACK))
        off_rad = abs(math.remainder(moment.bearing_rad - to_rad, math.tau))
        return at_most(off_rad, math.radians(20), slack) if slack < 0.05 else Truth(False, True)

    def _as_driven(self, picture: Moment, at: int) -> Point:
        jumps = [pair for pair in itertools.pairwise(self._poses[: at + 1]) if pair[0].jumps != pair[1].jumps]
        x_m = picture.x_m - sum(after.x_m - before.x_m for before, after in jumps)
        return x_m, picture.y_m - sum(after.y_m - before.y_m for before, after in jumps)


def _conditions_in(text: str) -> tuple[str, list[ast.expr]]:
    """The word between them, if there are two."""
    cut = next((each for each in re.finditer(f"{_TEXT}| (before|after) ", text) if each[1]), None)
    pieces = [text[: cut.start()], text[cut.end() :]] if cut else [text]
    return cut[1] if cut else "", [ast.parse(each, mode="eval").body for each in pieces]


def _name(word: str) -> str:
    return str(ast.literal_eval(word)) if word[0] == '"' else word


def _place_in(given: dict[str, str]) -> tuple[Any, float]:
    where = _name(given["place"]) if "place" in given else (float(given["x_m"]), float(given["y_m"]))
    return where, float(given.get("within_m", 0.5))


def _has_apart(taken: list[_Taken], count: int, lie_apart: Callable[[_Taken, _Taken], bool]) -> bool:
    """Whether `count` of the pictures lie apart from each other."""
    stack = [(count, taken)]
    for _ in range(_MOST_TRIES):
        if not stack:
            break
        needed, left = stack.pop()
        if needed == 0:
            return True
        if len(left) >= needed:
            *others, last = left
            stack += [(needed, others), (needed - 1, [each for each in others if lie_apart(each, last)])]
    return False
