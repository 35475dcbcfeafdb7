"""Judges checks again over a whole track, for `audit` and campaigns. It shares no code with the mission's."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Observation, Start, tick_of

_SLACK = 0.002  # The Trace rounds metres and radians to three places.
_PATH_SLACK_M = 0.02
_MOST_TRIES = 30_000  # Far more than the mission makes. With no bound, the search could take hours.


class Moment(NamedTuple):
    """Where the rover was. With a score, it took a picture there."""

    x_m: float
    y_m: float
    yaw_rad: float
    mast: str
    path_m: float
    score: float | None = None
    arm: str | None = None


def track_of(events: Iterable[Event]) -> Iterator[Moment]:
    """What a Trace shows. Stale states are left out, and a jump of the pose is no travel."""
    path_m, before = 0.0, None
    for event in events:
        state, score = tick_of(event).get("state"), None
        if event.kind == "START":
            state = Start.of(event).state
        elif event.kind == "OBSERVE" and event.score is not None:
            state, score = Observation.of(event).state, event.score
        if state is None or state.get("stale"):
            continue
        if event.kind == "TICK":
            if before and before.get("jumps") == state.get("jumps"):
                path_m += math.hypot(state["x"] - before["x"], state["y"] - before["y"])
            before = state
        yield Moment(state["x"], state["y"], state["yaw"], state["mast"], path_m, score, state.get("arm"))


def failing(checks: Sequence[str], track: Sequence[Moment]) -> list[str]:
    """The checks that do not hold. One that cannot be read does not hold."""
    failed = []
    rest: Sequence[Moment] = track
    for check in checks:
        try:
            name, *words = check.split()
            given = dict(word.split("=") for word in words)
            if name in ("visited", "pictures"):
                met = _when_visited(given, rest) if name == "visited" else _when_taken(given, rest)
                holds = met is not None
                rest = [] if met is None else rest[met:]
                if name == "pictures" and rest:  # The next may be met at this place, but not by this picture.
                    rest = [rest[0]._replace(score=None), *rest[1:]]
            else:
                holds = _ends_so(name, given, next(each for each in reversed(track) if each.score is None))
        except (KeyError, ValueError, StopIteration):
            holds = False
        if not holds:
            failed.append(check)
    return failed


def _ends_so(name: str, given: dict[str, str], end: Moment) -> bool:
    if name == "heading":
        off_rad = math.remainder(end.yaw_rad - math.radians(float(given["deg"])), math.tau)
        return abs(off_rad) <= math.radians(float(given.get("within_deg", 10))) + _SLACK
    if name == "travelled":
        least_m, most_m = float(given.get("min_m", 0)), float(given.get("max_m", "inf"))
        return least_m - _PATH_SLACK_M <= end.path_m <= most_m + _PATH_SLACK_M
    if name in ("mast", "arm"):
        return given["state"] == (end.mast if name == "mast" else end.arm)
    return name == "at" and _is_near(given, end)


def _is_near(given: dict[str, str], moment: Moment) -> bool:
    away_m = math.hypot(moment.x_m - float(given["x_m"]), moment.y_m - float(given["y_m"]))
    return away_m <= float(given.get("within_m", 0.5)) + _SLACK


def _when_visited(given: dict[str, str], track: Sequence[Moment]) -> int | None:
    return next((index for index, moment in enumerate(track) if _is_near(given, moment)), None)


def _when_taken(given: dict[str, str], track: Sequence[Moment]) -> int | None:
    count, apart_m = int(given.get("count", 1)), float(given.get("apart_m", 0)) - _SLACK
    taken: list[tuple[float, float]] = []
    counted = 0
    for index, moment in enumerate(track):
        if moment.score is None or moment.score < float(given.get("min_score", 0)):
            continue
        place = moment[:2]
        if ("x_m" in given and not _is_near(given, moment)) or (apart_m > 0 and place in taken):
            continue
        counted += _adds_one(place, taken, counted, apart_m)
        taken.append(place)
        if counted >= count:
            return index
    return None


def _adds_one(
    place: tuple[float, float], taken: list[tuple[float, float]], counted: int, apart_m: float
) -> bool:
    """Whether `counted` of the earlier places lie apart from each other, and from this one."""
    stack = [(counted, [each for each in taken if math.dist(each, place) >= apart_m])]
    for _ in range(_MOST_TRIES):
        if not stack:
            break
        needed, left = stack.pop()
        if needed == 0:
            return True
        if len(left) >= needed:
            *others, last = left
            stack += [
                (needed, others),
                (needed - 1, [each for each in others if math.dist(each, last) >= apart_m]),
            ]
    return False
