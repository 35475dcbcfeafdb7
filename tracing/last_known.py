"""What a Trace last knew of the rover, whether or not the run was finished."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from curiosity_bt.rover.vocabulary import DRIVES
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Start, State, Summary, tick_of
from curiosity_bt.tracing.reader import UNFINISHED, Run

STILL_MPS = 0.02
_DRIVES = {command.value for command in DRIVES}


@dataclass(frozen=True)
class LastKnown:
    tick: int
    state: State | None
    fresh: State | None
    """The last state that was not stale."""
    motion: Literal["still", "stopping", "moving", "unknown"]
    """`stopping` had a stop sent, and no standstill measured. `moving` had no stop."""

    @classmethod
    def of(cls, events: Sequence[Event]) -> "LastKnown":
        state, last, command = Start.of(events[0]).state, events[-1], None
        fresh = state if state and not state.get("stale") else None
        for event in events:
            if event.kind == "ACT" and event.tool_name in (*_DRIVES, "move_stop"):
                command = event.tool_name
            if now := Summary.of(event).state if event.kind == "SUMMARY" else tick_of(event).get("state"):
                state, fresh = now, fresh if now.get("stale") else now
        turns = state is not None and abs(state["speed"]) > STILL_MPS
        if last.kind == "SUMMARY":
            is_still = Summary.of(last).standstill is not False and not turns
        else:
            is_still = state is not None and not (turns or state.get("stale")) and command not in _DRIVES
        if is_still or command == "move_stop":
            return cls(last.tick, state, fresh, "still" if is_still else "stopping")
        return cls(last.tick, state, fresh, "moving" if turns or command else "unknown")

    @property
    def cut_off_text(self) -> str:
        """For a run that has no SUMMARY."""
        speed = f", at {self.state['speed']:.2f} m/s" if self.state else ""
        how = {
            "still": "The rover stood still then.",
            "stopping": "A stop was sent, but no standstill was measured: the rover may still be moving.",
            "moving": "No stop was recorded, and the rover may still be moving.",
            "unknown": "Whether the rover stood still is not known.",
        }
        return f"It was cut off at tick {self.tick}{speed}. {how[self.motion]}"


def unfinished_text(run: Run) -> str:
    """For a run that has no SUMMARY."""
    if run.is_running:
        return f"The mission is still running. This is its record up to tick {run.events[-1].tick}."
    return f"{UNFINISHED} {LastKnown.of(run.events).cut_off_text}"
