"""Turns the flat Trace into groups by actor, with runs of routine ticks merged. It is O(n)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from curiosity_bt.tracing.events import Actor, Event

_ALONE = ("START", "SUMMARY")


@dataclass(frozen=True)
class Line:
    """One event, or a run of TICK events in which the same leaf had the same status."""

    events: list[Event]

    @property
    def first(self) -> Event:
        return self.events[0]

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

    def add(self, event: Event) -> list[Line]:
        """The lines that this event completes."""
        run = self._run
        if event.kind != "TICK":
            return [*self.finish(), Line([event])]
        if run and (run[0].actor, run[0].message) == (event.actor, event.message):
            run.append(event)
            return []
        lines = self.finish()
        self._run = [event]
        return lines

    def finish(self) -> list[Line]:
        run, self._run = self._run, []
        return [Line(run)] if run else []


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
