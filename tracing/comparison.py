"""Finds where two runs first differ in their decisions, commands, scores or tree statuses."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Action, Choice, Observation, Result, Summary, payload_of, tick_of
from curiosity_bt.tracing.snapshot import Snapshot


@dataclass(frozen=True)
class Fact:
    tick: int
    text: str

    def __str__(self) -> str:
        return f"tick {self.tick}: {self.text}"


@dataclass(frozen=True)
class Difference:
    recorded: Fact | None
    replayed: Fact | None

    def __str__(self) -> str:
        return f"recorded {self.recorded or 'nothing more'}; replayed {self.replayed or 'nothing more'}"


def first_difference(
    recorded: Sequence[Event], replayed: Sequence[Event], *, timed: bool
) -> Difference | None:
    """A recording that was cut short is compared as far as it goes.

    Unless `timed`, what depends on timing is left out: ticks, statuses, stops and the digits of scores.
    """
    is_whole = recorded[-1].kind == "SUMMARY"
    for one, other in itertools.zip_longest(_facts(recorded, timed), _facts(replayed, timed)):
        if one is None and not is_whole:
            break
        if one is None or other is None or one.text != other.text or (timed and one.tick != other.tick):
            return Difference(one, other)
    return None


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
            params = json.dumps(choice.params, ensure_ascii=False, sort_keys=True)
            then = "".join(f", then {step.subtree} {step.params}" for step in choice.then)
            return f"decision {event.decision} is {event.tool_name} {params}{then}"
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
