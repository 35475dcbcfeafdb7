"""Which of a scenario's faults are at work at a given time."""

import math
from collections.abc import Sequence

from curiosity_bt.config.schema.world import COMMAND_FAULTS, Fault
from curiosity_bt.rover.vocabulary import AnyCommand


class FaultSchedule:
    def __init__(self, faults: Sequence[Fault]) -> None:
        self._faults = faults
        self._hits = [0] * len(faults)

    def active(self, elapsed_s: float) -> list[str]:
        return [fault.kind for fault in self._faults if _covers(fault, elapsed_s)]

    def clock_rate(self, elapsed_s: float, usual: float) -> float:
        rates = (
            each.factor for each in self._faults if each.kind == "clock_rate" and _covers(each, elapsed_s)
        )
        return next(rates, usual)

    def take_jump_m(self, elapsed_s: float) -> float:
        """How far the pose jumps now. Each jump happens once."""
        jump_m = 0.0
        for index, fault in enumerate(self._faults):
            if fault.kind == "pose_jump" and fault.at_s <= elapsed_s and not self._hits[index]:
                self._hits[index] = 1
                jump_m += fault.by_m
        return jump_m

    def delay_s(self, command: AnyCommand, elapsed_s: float) -> float | None:
        """How long this command takes to arrive, or None if it is lost. Call it once for each command."""
        for index, fault in enumerate(self._faults):
            if (
                fault.kind in COMMAND_FAULTS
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
            most = 1 if fault.kind == "pose_jump" else fault.count or math.inf
            if past_s < (fault.duration_s or math.inf) and hits < most:
                rest = {
                    "at_s": max(0.0, fault.at_s - elapsed_s),
                    "duration_s": fault.duration_s and fault.duration_s - past_s,
                    "count": fault.count and fault.count - hits,
                }
                left.append(fault.model_copy(update=rest))
        return tuple(left)


def _covers(fault: Fault, elapsed_s: float) -> bool:
    return fault.at_s <= elapsed_s < fault.at_s + (fault.duration_s or math.inf)
