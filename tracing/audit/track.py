"""Where a rover has been, and the places that it knew: what the judges of checks are given."""

import math
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Observation, Start, poses_in, tick_of

Point = tuple[float, float]


class Moment(NamedTuple):
    """Where the rover was. With a score, it took a picture there."""

    x_m: float
    y_m: float
    yaw_rad: float
    mast: str
    path_m: float
    score: float | None = None
    parts: Mapping[str, str] = MappingProxyType({})
    time_s: float = 0.0
    jumps: object = 0
    """It changes where the pose has jumped."""
    bearing_rad: float = 0.0
    signals: Mapping[str, float | None] = MappingProxyType({})
    corrected: Sequence[float] = (0.0, 0.0, 0.0)
    """How much of X, Y and the yaw a localiser has added."""


class Setting(NamedTuple):
    """What checks may speak of, beside the track."""

    places: Mapping[str, tuple[Point, float]] = MappingProxyType({})
    """By `key_of` each name: where it was first known to be, and from what time."""
    last_score: float | None = None

    def point(self, name: str, time_s: float) -> Point | None:
        point, from_s = self.places.get(key_of(name), (None, 0.0))
        return point if time_s >= from_s else None


def key_of(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())


def setting_of(events: Sequence[Event], track: Sequence[Moment]) -> Setting:
    start = Start.of(events[0])
    known: dict[str, Point] = {**start.carryover.marks}
    if home := start.carryover.home or next((each[:2] for each in track), None):
        known["start"] = home
    for name, place in start.section("places").items():
        if isinstance(place, dict) and {"x_m", "y_m"} <= place.keys():
            known.update(dict.fromkeys([name, *place.get("aliases", ())], (place["x_m"], place["y_m"])))
    places = {key_of(name): (point, 0.0) for name, point in known.items()}
    for event, time_s in _timed(events):
        if event.kind == "OBSERVE" and isinstance(mark := event.data.get("mark"), dict):
            places.setdefault(key_of(mark["name"]), ((mark["x_m"], mark["y_m"]), time_s))
    return Setting(places, start.carryover.last_score)


def track_of(events: Iterable[Event]) -> Iterator[Moment]:
    """What a Trace shows. Stale states are left out, and a jump or a correction is no travel."""
    path_m, camera_rad, last = 0.0, 0.0, None
    for event, time_s in _timed(events):
        state, score = tick_of(event).get("state"), None
        if event.kind == "START":
            state, camera_rad = (
                Start.of(event).state,
                Start.of(event).section("robot").get("mast_yaw_rad", 0.0),
            )
        elif event.kind == "OBSERVE" and event.score is not None:
            state, score = Observation.of(event).state, event.score
        elif event.kind == "SUMMARY" and last:
            yield last._replace(time_s=time_s)
        if state is None or state.get("stale"):
            continue
        corrected = state.get("corrected", (0.0, 0.0, 0.0))
        if score is None and last and last.jumps == state.get("jumps", 0):
            was = last.x_m - last.corrected[0], last.y_m - last.corrected[1]
            path_m += math.dist(was, (state["x"] - corrected[0], state["y"] - corrected[1]))
        moment = Moment(
            state["x"],
            state["y"],
            state["yaw"],
            state["mast"],
            path_m,
            score,
            poses_in(state),
            time_s=time_s,
            jumps=state.get("jumps", 0),
            bearing_rad=state["yaw"] + camera_rad + state["pan"],
            signals=state.get("signals", {}),
            corrected=corrected,
        )
        last = moment if score is None else last
        yield moment


def _timed(events: Iterable[Event]) -> Iterator[tuple[Event, float]]:
    """With the time since the first. A clock that is set back takes none away."""
    time_s, before_s = 0.0, math.inf
    for event in events:
        time_s, before_s = round(time_s + max(0.0, event.ts - before_s), 6), event.ts
        yield event, time_s
