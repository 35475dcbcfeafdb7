"""How far a differential base goes on after a stop. Its own starts and stops show that."""

import math

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.vocabulary import RoverState

_LONGEST_START_S = 3.0


class Coasting:
    """Follows a motion from its start to its standstill. Lengths are those that a wheel rolls.

    Until a stop has been measured, the base is taken to brake no harder than it has sped up. `rates` keeps
    what the last stop of a turn, and of a drive, has shown. A stop's delay counts as gentler braking.
    """

    def __init__(self, config: Config, rates: dict[bool, float], *, is_a_turn: bool) -> None:
        base = config.robot.base
        self._rates, self._is_a_turn = rates, is_a_turn
        self._least_mps2, self._still_mps = base.braking_mps2, config.safety.still_speed_mps
        self._full_mps = base.turn_rate_radps * base.track_m / 2 if is_a_turn else base.speed_mps
        self._speed_mps, self._time_s, self._tick_s = 0.0, math.inf, 0.0
        self._started_s = self._lost_m = 0.0  # The second is what the start has cost, against full speed.
        self._is_starting, self._next_mps = True, 0.0
        self._stop: tuple[float, float] | None = None  # The way and the speed when the stop was sent.

    def note(self, state: RoverState, time_s: float) -> None:
        """Call it on each tick."""
        speed_mps, self._tick_s = abs(state.speed_mps), max(0.0, time_s - self._time_s)
        if speed_mps <= self._still_mps or self._time_s == math.inf:
            self._started_s, self._lost_m, self._is_starting = time_s, 0.0, True
        elif self._is_starting:
            self._lost_m += (speed_mps - self._speed_mps) * (time_s - self._tick_s / 2 - self._started_s)
            self._is_starting = (
                speed_mps < 0.95 * self._full_mps and time_s - self._started_s < _LONGEST_START_S
            )
        self._next_mps = max(speed_mps, min(self._full_mps, 2 * speed_mps - self._speed_mps))
        self._speed_mps, self._time_s = speed_mps, time_s

    def lead_m(self, over_m: float) -> float:
        """With this much to go, a stop now is better than the next, which would end over `over_m` too far."""
        if (rate_mps2 := self._rates.get(self._is_a_turn)) is None:
            rate_mps2 = self._least_mps2
            if self._lost_m > 0 and self._speed_mps > self._still_mps:
                rate_mps2 = min(rate_mps2, self._speed_mps**2 / (2 * self._lost_m))
        now_m = self._speed_mps**2 / (2 * rate_mps2)
        next_m = self._next_mps**2 / (2 * rate_mps2) + self._next_mps * self._tick_s
        return max(0.0, min((now_m + next_m) / 2, next_m - over_m))

    def stopped_at(self, way_m: float) -> None:
        self._stop = self._stop or (way_m, self._speed_mps)

    def stands_at(self, way_m: float) -> None:
        """A stop from a crawl tells little."""
        if self._stop and self._stop[1] >= self._full_mps / 2:
            self._rates[self._is_a_turn] = self._stop[1] ** 2 / (2 * max(way_m - self._stop[0], 1e-6))
