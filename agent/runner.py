"""Runs any planner so that it never holds up a tick."""

import contextlib
import queue
import threading
from collections.abc import Callable, Mapping
from typing import Any

from curiosity_bt.agent.planner import Briefing, Decision, Planner, PlannerError
from curiosity_bt.common.errors import describe
from curiosity_bt.rover.reason import Reason


class PlannerRunner:
    """One decision, which starts when this is made. Use it on the tick thread."""

    def __init__(self, planner: Planner, briefing: Briefing, *, scrub: Callable[[str], str]) -> None:
        self._planner, self._channel, self._scrub = planner, briefing.channel, scrub
        self._held: Decision | PlannerError | None = None
        self._requests_reported = 0
        self._is_early = not planner.is_instant
        if planner.is_instant:
            self._work(briefing)
        else:
            threading.Thread(target=self._work, args=(briefing,), name="planner", daemon=True).start()

    def poll(self, tick: int) -> Decision | PlannerError | None:
        """The next thing that the planner has to say, if any. It returns at once."""
        if self._is_early:  # Whether a thread is done within the same tick is chance, so it never counts.
            self._is_early = False
            return None
        self.wait(0)
        if self._held is None or self._held.due_tick > tick:
            return None
        answer, self._held = self._held, None
        self._requests_reported += answer.details.get("requests", 0)
        return answer

    def wait(self, timeout_s: float) -> None:
        """Blocks while the planner is thinking, for at most this long."""
        if self._held is None:
            with contextlib.suppress(queue.Empty):
                self._held = self._channel.answers.get(timeout=timeout_s)

    def cancel(self) -> Mapping[str, Any] | None:
        """Gives up the decision. Returns any usage that is not yet in the Trace."""
        self._channel.cancelled.set()
        return self._channel.usage_after(self._requests_reported)

    def _work(self, briefing: Briefing) -> None:
        answer: Decision | PlannerError
        try:
            answer = self._planner.decide(briefing)
        except PlannerError as error:
            answer = error
        except (Exception, SystemExit) as error:  # The mission must hear of it, and not wait for ever.
            answer = PlannerError(
                Reason("planner_raised", self._scrub(f"The planner raised {describe(error)}"))
            )
        self._channel.answers.put(answer)
