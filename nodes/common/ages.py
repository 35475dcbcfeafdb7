"""How old a reading truly is: it dates from its stamp, and not from its arrival."""

from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.clock import RoverClock
from curiosity_bt.rover.vocabulary import Instant

REMEDY = (
    "Give both machines one time, as chrony does, check use_sim_time, and look for a slow link. "
    "If only the clock is off, set ros.age_from to arrival"
)
_REMEMBERED_S = 5.0  # A topic that has fallen silent since is no longer called late.


class Ages:
    """Stamps alone cannot tell a delay from a clock that is behind. So both count as age, and are named.

    A clock that is ahead would hide a delay of the same size, so it counts too. Under a simulator there is
    only one clock, and a stamp ahead of it has merely overtaken its /clock message.
    """

    def __init__(self, clock: RoverClock, config: Config) -> None:
        self._clock, self._by_arrival = clock, config.ros.age_from == "arrival"
        self._limit_s = config.safety.state_max_age_s
        self._late: dict[str, tuple[float, float]] = {}  # How far behind each was, and until when to say so.

    def date(self, source: str, stamp_s: float, now: Instant, *, limit_s: float | None = None) -> Instant:
        """When a reading was taken that has come now. One with no stamp dates from its arrival."""
        if self._by_arrival or not stamp_s:
            return now
        behind_s, limit_s = self._clock.stamp_at(now) - stamp_s, limit_s or self._limit_s
        age_s = max(behind_s, 0.0) if self._clock.simulated else abs(behind_s)
        taken = self._clock.ago(age_s, now)
        if now.since(taken) > limit_s:
            self._late[source] = (behind_s, now.wall_s + max(_REMEMBERED_S, limit_s))
        else:
            self._late.pop(source, None)
        return taken

    def late(self, now: Instant) -> dict[str, str]:
        """What is wrong with each source whose readings are too old when they come."""
        return {
            source: offset_text(behind_s)
            for source, (behind_s, until_s) in self._late.items()
            if now.wall_s < until_s
        }

    def objection(self, now: Instant) -> str | None:
        late = [f"{source} {text}" for source, text in self.late(now).items()]
        return f"The readings are too old to use: {'; '.join(late)}. {REMEDY}" if late else None


def offset_text(behind_s: float) -> str:
    if behind_s < 0:
        return f"is stamped {-behind_s:.1f} s in the future, so its clock is ahead"
    return f"is stamped {behind_s:.1f} s in the past, so it comes late or its clock is behind"
