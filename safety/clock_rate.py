"""How fast the rover's clock runs. A simulator may run at any speed, change it, or pause."""

import statistics
from collections import deque

from curiosity_bt.config.schema.safety import Safety
from curiosity_bt.rover.vocabulary import NEVER, Instant

_STEPS_KEPT = 32


class ClockRate:
    """Measures the rover's clock against the wall. Call `note` each time that the clock is read."""

    def __init__(self, safety: Safety) -> None:
        self._safety = safety
        self._advanced = NEVER
        self._steps: deque[tuple[float, float]] = deque(maxlen=_STEPS_KEPT)  # In rover and in wall time.
        self.still_s = 0.0
        """The wall time since the clock last advanced."""
        self.stopped = False
        """Whether it has stood still for longer than its speed explains: a pause, or a dead bridge."""
        self._least_rate = safety.slowest_clock_rate

    def note(self, now: Instant) -> None:
        before, slowest = self._advanced, self._safety.slowest_clock_rate
        if now.rover_s != before.rover_s:
            if before is not NEVER and now.wall_s > before.wall_s:
                self._steps.append((now.rover_s - before.rover_s, now.wall_s - before.wall_s))
            self._advanced = now
        self.still_s = now.wall_s - self._advanced.wall_s
        self.stopped = self.still_s > self._safety.silence_s and self.still_s > self._longest_wait_s()
        # Behind a dead bridge the simulator runs on, and its last speed is the best guess.
        self._least_rate = min(max(self._rate(), slowest), 1.0) if self.stopped else slowest

    def elapsed_s(self, then: Instant, now: Instant) -> float:
        """The time between two instants on the slower clock. Unlike rover time, it never stands still."""
        wall_s = now.wall_s - then.wall_s
        return min(wall_s, max(now.rover_s - then.rover_s, wall_s * self._least_rate))

    def is_within(self, then: Instant, now: Instant, limit_s: float) -> bool:
        """Whether `now` is less than `limit_s` after `then`, on the slower clock."""
        return now.wall_s < then.wall_s + limit_s or (
            now.rover_s < then.rover_s + limit_s and now.wall_s < then.wall_s + limit_s / self._least_rate
        )

    def _rate(self) -> float:
        return statistics.median(rover_s / wall_s for rover_s, wall_s in self._steps) if self._steps else 1.0

    def _longest_wait_s(self) -> float:
        """A slow simulator may advance in rare steps. Two long ones in a row mean such a simulator.

        Lone long steps are pauses, or a renderer that stalls. They allow at most twice `silence_s`.
        """
        silence_s, slowest = self._safety.silence_s, self._safety.slowest_clock_rate
        waits_s = [wall_s for rover_s, wall_s in self._steps if wall_s * slowest <= rover_s <= silence_s / 2]
        if len(waits_s) < 2:
            return 0.0
        pace_s, stall_s = min(waits_s[-2:]), min(sorted(waits_s)[-2], silence_s)
        return min(2 * max(pace_s, stall_s), silence_s / slowest)
