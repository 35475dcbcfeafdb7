"""Turns the flat Trace into groups by actor, with runs of routine ticks merged. It is O(n)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from curiosity_bt.tracing.events import Actor, Event
from curiosity_bt.tracing.last_known import STILL_MPS
from curiosity_bt.tracing.payloads import Action

_ALONE = ("START", "SUMMARY")
_BRAKING_S = 0.2
_UNBRAKED_SHARE = 0.8
_BLIND_S = 1.0


@dataclass(frozen=True)
class Line:
    """One event, or a run of TICK events in which the same leaf had the same status.

    The repeats of a stop do not break such a run, and stand within it.
    """

    events: list[Event]
    repeats: Sequence[Event] = ()
    """Those of its stops that had to be sent, since the one before had no measured effect."""

    @property
    def first(self) -> Event:
        return self.events[0]

    @property
    def repeats_blindly(self) -> bool:
        """Whether the wheels could not be read at the repeats."""
        return all(map(_is_blind, self.repeats))

    @property
    def ticks(self) -> int:
        return self.events[-1].tick - self.first.tick + 1

    @property
    def text(self) -> str:
        return self.first.message if self.ticks == 1 else f"{self.first.message}, {self.ticks} ticks"


@dataclass(frozen=True)
class Group:
    """Consecutive lines by one actor. START and SUMMARY stand alone."""

    actor: Actor
    lines: list[Line]


class LineMerger:
    """Makes lines from events as they happen."""

    def __init__(self) -> None:
        self._run: list[Event] = []
        self._stop: Event | None = None  # The first of the latest stops.
        self._repeats: list[Event] = []

    def add(self, event: Event) -> list[Line]:
        """The lines that this event completes."""
        run = self._run
        if run and event.tool_name == "move_stop" and Action.of(event).repeat:
            run.append(event)
            self._repeats += [event] if self._stop and _had_no_effect(self._stop, event) else []
            return []
        if event.kind != "TICK":
            is_first_stop = event.tool_name == "move_stop" and not Action.of(event).repeat
            self._stop = event if is_first_stop else self._stop
            return [*self.finish(), Line([event])]
        if run and (run[0].actor, run[0].message) == (event.actor, event.message):
            run.append(event)
            return []
        lines = self.finish()
        self._run = [event]
        return lines

    def finish(self) -> list[Line]:
        line, self._run, self._repeats = Line(self._run, self._repeats), [], []
        return [line] if line.events else []


def _had_no_effect(stop: Event, repeat: Event) -> bool:
    """Every stop is repeated until standstill is confirmed.

    That matters only if the wheels have not slowed, or cannot be read.
    """
    before, now = Action.of(stop).state, Action.of(repeat).state
    if _is_blind(repeat):
        return abs(before["speed"]) > STILL_MPS and repeat.ts - stop.ts >= _BLIND_S
    turns = abs(now["speed"]) > max(STILL_MPS, _UNBRAKED_SHARE * abs(before["speed"]))
    return turns and repeat.ts - stop.ts >= _BRAKING_S


def _is_blind(stop: Event) -> bool:
    """The speed comes with the joints, or with the pose on a robot that has none."""
    state = Action.of(stop).state
    return state["mast"] == "unknown" or (state["mast"] == "none" and bool(state.get("stale")))


def lines_of(events: Iterable[Event]) -> Iterator[Line]:
    merger = LineMerger()
    for event in events:
        yield from merger.add(event)
    yield from merger.finish()


def group(events: Iterable[Event]) -> list[Group]:
    groups: list[Group] = []
    for line in lines_of(events):
        before = groups[-1].lines[-1].first if groups else None
        event = line.first
        if before and before.actor == event.actor and before.kind not in _ALONE and event.kind not in _ALONE:
            groups[-1].lines.append(line)
        else:
            groups.append(Group(event.actor, [line]))
    return groups
