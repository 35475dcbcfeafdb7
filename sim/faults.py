"""Which of a scenario's faults are at work at a given time."""

import math
from collections.abc import Sequence

from curiosity_bt.config.world import Fault
from curiosity_bt.rover.vocabulary import Command


class FaultSchedule:
    def __init__(self, faults: Sequence[Fault]) -> None:
        self._faults = faults
        self._hits = [0] * len(faults)

    def active(self, elapsed_s: float) -> list[str]:
        return [fault.kind for fault in self._faults if _covers(fault, elapsed_s)]

    def delay_s(self, command: Command, elapsed_s: float) -> float | None:
        """How long this command takes to arrive, or None if it is lost. Call it once for each command."""
        for index, fault in enumerate(self._faults):
            if (
                fault.kind in ("lost_command", "slow_service")
                and fault.command in (None, command.value)
                and self._hits[index] < (fault.count or math.inf)
                and _covers(fault, elapsed_s)
            ):
                self._hits[index] += 1
                return fault.delay_s if fault.kind == "slow_service" else None
        return 0.0

    def remaining(self, elapsed_s: float) -> tuple[Fault, ...]:
        """The faults that are not over, for a new rover whose time starts now."""
        left = []
        for fault, hits in zip(self._faults, self._hits, strict=True):
            past_s = max(0.0, elapsed_s - fault.at_s)
            if past_s < (fault.duration_s or math.inf) and hits < (fault.count or math.inf):
                rest = {
                    "at_s": max(0.0, fault.at_s - elapsed_s),
                    "duration_s": fault.duration_s and fault.duration_s - past_s,
                    "count": fault.count and fault.count - hits,
                }
                left.append(fault.model_copy(update=rest))
        return tuple(left)


def _covers(fault: Fault, elapsed_s: float) -> bool:
    return fault.at_s <= elapsed_s < fault.at_s + (fault.duration_s or math.inf)
