"""A mission that runs while the program that started it goes on."""

import concurrent.futures
import math
import time
from collections.abc import Callable
from pathlib import Path

from curiosity_bt.common.errors import InputError
from curiosity_bt.missions.live import LiveMission, on_a_thread
from curiosity_bt.missions.operator.interrupts import DeferredInterrupts
from curiosity_bt.missions.operator.manual import parse_ruling
from curiosity_bt.missions.operator.steering import Steer
from curiosity_bt.tracing.reader import Run, read_run
from curiosity_bt.tracing.writer import Sink
from curiosity_bt.trees.approval import Proposal

Approve = Callable[[Proposal], bool | str]
_POLL_S = 0.05


class MissionHandle:
    """Any thread may use it. What it is told takes effect before the mission's next tick."""

    def __init__(self, mission: LiveMission, on_event: Sink | None, approve: Approve | None) -> None:
        self._mission = mission
        self._told = mission.listen(on_event) if on_event else mission.result
        self._error: BaseException | None = None
        if approve:
            on_a_thread(lambda: self._ask(approve))

    @property
    def done(self) -> bool:
        """Whether `wait` would return at once."""
        return self._told.done()

    def abort(self) -> None:
        """Stops the rover, and ends the mission."""
        self._mission.abort()

    def pause(self) -> bool:
        """Stops the rover, and holds the mission. Returns whether that changed anything."""
        return self._mission.steer(Steer("pause")) is None

    def resume(self) -> bool:
        """Returns whether the mission was paused."""
        return self._mission.steer(Steer("resume")) is None

    def hint(self, text: str) -> bool:
        """Gives the planner a hint for its next decisions. Returns False if none will read it."""
        if not isinstance(text, str):
            raise InputError(f"A hint must be text (found {text!r:.60}).")
        return self._mission.steer(Steer("hint", text)) is None

    def next_proposal(self, timeout_s: float | None = None) -> Proposal | None:
        """Waits for a proposal that needs an answer. None if the mission is over, or the time is up."""
        return self._mission.next_proposal(timeout_s)

    def answer(self, proposal: Proposal, answer: bool | str) -> bool:
        """True, False, or a line as in the console. Returns False if that proposal no longer waits."""
        if not isinstance(proposal, Proposal):
            raise InputError(f"Give the Proposal that you answer (found {proposal!r:.60}).")
        if not isinstance(answer, bool | str):
            raise InputError(
                f"An answer is True, False, or a line such as 'distance_m=2' (found {answer!r:.60})."
            )
        line = answer if isinstance(answer, str) else "y" if answer else "n"
        return self._mission.answer(proposal, parse_ruling(line, proposal))

    def wait(self, timeout_s: float | None = None) -> Run:
        """Returns the run once it is over. After `timeout_s` it raises `TimeoutError`, and the run goes on.

        Ctrl-C, and an error in `on_event` or `approve`, are raised once the run folder is complete.
        """
        end_s = time.monotonic() + (math.inf if timeout_s is None else timeout_s)
        with DeferredInterrupts() as interrupted:
            try:
                while not self.done and (left_s := end_s - time.monotonic()) > 0:
                    concurrent.futures.wait([self._told], min(left_s, _POLL_S))
                    if interrupted():
                        self.abort()
            except BaseException:
                self._mission.close()
                raise
        if not self.done:
            raise TimeoutError(f"The mission is not over after {timeout_s:g} s.")
        if self._error:
            raise self._error
        if isinstance(failure := self._mission.result.exception(), InputError):  # It had begun.
            raise OSError(str(failure))
        return read_run(Path(self._told.result() or ""))

    def _ask(self, approve: Approve) -> None:
        try:
            while proposal := self.next_proposal():
                self.answer(proposal, approve(proposal))
        except BaseException as error:
            self._error = error
            self.abort()
