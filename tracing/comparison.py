"""Finds where two runs first differ in their decisions, commands, scores or tree statuses."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Action, Choice, Observation, Result, Summary, payload_of, tick_of
from curiosity_bt.tracing.snapshot import Snapshot

Detail = Literal["ticks", "commands", "results"]
"""How closely two runs are compared.

`commands` leaves out what depends on timing: ticks, statuses, stops and the digits of scores.
`results` compares only the choices, how each step ended, and the outcome.
"""


@dataclass(frozen=True)
class Fact:
    tick: int
    text: str
    code: str = ""
    """Of a failure, if it is known."""
    words: str = ""
    """What is told of it, and is not compared."""

    def agrees_with(self, replayed: "Fact", *, timed: bool) -> bool:
        is_on_time = not timed or self.tick == replayed.tick
        return is_on_time and self.text == replayed.text and self.code in ("", replayed.code)

    def __str__(self) -> str:
        return f"tick {self.tick}: {self.text}{self.words}"


@dataclass(frozen=True)
class Difference:
    recorded: Fact | None
    replayed: Fact | None

    def __str__(self) -> str:
        return f"recorded {self.recorded or 'nothing more'}; replayed {self.replayed or 'nothing more'}"


def first_difference(
    recorded: Sequence[Event], replayed: Sequence[Event], detail: Detail
) -> Difference | None:
    """A recording that was cut short is compared as far as it goes."""
    is_whole = recorded[-1].kind == "SUMMARY"
    facts = (
        _results(events) if detail == "results" else _facts(events, detail == "ticks")
        for events in (recorded, replayed)
    )
    for one, other in itertools.zip_longest(*facts):
        if one is None and not is_whole:
            break
        if one is None or other is None or not one.agrees_with(other, timed=detail == "ticks"):
            return Difference(one, other)
    return None


def _results(events: Iterable[Event]) -> Iterator[Fact]:
    """Versions word a title or a reason differently, so those are not compared."""
    for event in events:
        if event.kind == "DECIDE":
            name = "a plan" if Choice.of(event).plan else event.tool_name
            yield Fact(event.tick, f"decision {event.decision} is {name}")
        elif event.kind == "RESULT":
            result = Result.of(event)
            picture = "" if event.score is None else ", and passes" if result.is_good else ", too dark"
            name = "the proposal" if result.error_code == "rejected" else event.tool_name
            text = f"{name} {f'ends ok{picture}' if event.ok else 'fails'}"
            yield Fact(
                event.tick, text, result.error_code, "" if event.ok else f" with: {event.error_reason}"
            )
        elif event.kind == "SUMMARY":
            yield Fact(event.tick, f"outcome {Summary.of(event).outcome}")


def _facts(events: Iterable[Event], timed: bool) -> Iterator[Fact]:
    snapshot, last = Snapshot(), None
    for event in events:
        if event.kind != "TICK":
            text = _text(event, timed)
            if text and (timed or event.kind != "ACT" or text != last):  # A pause repeats a command.
                yield Fact(event.tick, last := text)
        elif timed:
            before = [] if "shape" in tick_of(event) else [node.status for node in snapshot.nodes]
            snapshot.add(event)
            for node, status in itertools.zip_longest(snapshot.nodes, before):
                if node.status != status:
                    yield Fact(event.tick, f"'{node.name}' is {node.status}")


def _text(event: Event, timed: bool) -> str | None:
    match payload_of(event):
        case Choice() as choice:
            what = json.dumps(choice.plan or choice.params, ensure_ascii=False, sort_keys=True)
            return f"decision {event.decision} is {event.tool_name} {what}"
        case Action() if timed or event.tool_name != "move_stop":
            return f"command {event.tool_name}"
        case Observation(steer=str() as kind) if timed:
            return f"the operator's {kind}"
        case Observation(is_good=is_good) if event.score is not None:
            return (
                f"score {event.score}"
                if timed
                else f"a capture that {'passes' if is_good else 'is too dark'}"
            )
        case Result():
            score = f", score {event.score}" if timed and event.score is not None else ""
            return f"{event.tool_name} ends {'ok' if event.ok else f'with: {event.error_reason}'}{score}"
        case Summary(outcome=outcome):
            return f"outcome {outcome}"
    return None
