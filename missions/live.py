"""Starts missions on a `Session`, and lets any thread watch and steer them.

The console, the MCP server, the live page and `start_mission` all go through here. A mission ticks on a
thread of its own, which only appends to a list and reads flags, so nobody who watches can delay it.
"""

import atexit
import threading
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.missions.operator.known import KnownSoFar
from curiosity_bt.missions.operator.steering import LONGEST_HINT, Steer
from curiosity_bt.missions.session import MissionRequest, Session
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Approval
from curiosity_bt.tracing.text import printable
from curiosity_bt.tracing.writer import Sink
from curiosity_bt.trees.approval import Proposal

_Result = TypeVar("_Result")


def on_a_thread(work: Callable[[], _Result], *, after: Future[Any] | None = None) -> Future[_Result]:
    """Not a pool's thread: at its exit Python would wait for that, before anything could abort a mission."""
    future = Future[_Result]()
    future.set_running_or_notify_cancel()

    def run() -> None:
        wait([after] if after else [])
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class _Question:
    """The mission's approver. It holds the open proposal until some thread answers that very one."""

    def __init__(self, changed: threading.Condition) -> None:
        self._changed, self._answered = changed, threading.Event()
        self._asked: Proposal | None = None
        self._answer: Approval | None = None
        self.open: Proposal | None = None

    def ask(self, proposal: Proposal) -> None:
        self.cancel()
        self._asked = proposal

    def poll(self, tick: int) -> Approval | None:
        """A proposal opens only here, when the events that lead up to it are out."""
        with self._changed:
            if self._asked:
                self.open, self._asked = self._asked, None
                self._changed.notify_all()
            answer, self._answer = self._answer, None
            self._answered.clear()
            return answer

    def wait(self, timeout_s: float) -> None:
        self._answered.wait(timeout_s)

    def cancel(self) -> None:
        with self._changed:
            self.open = self._asked = self._answer = None

    def answer(self, proposal: Proposal, approval: Approval) -> bool:
        with self._changed:
            if proposal is not self.open:
                return False
            self.open, self._answer = None, approval
            self._answered.set()
            return True


class LiveMission:
    """One mission, from any thread. What it is told takes effect before its next tick."""

    def __init__(
        self, session: Session, request: MissionRequest, note: Sink, after: Future[Any] | None
    ) -> None:
        self.request, self._note = request, note
        self.is_paused = False
        """As last asked for here, or as last recorded."""
        self._changed = threading.Condition()
        self._question = _Question(self._changed)
        self._events: list[Event] = []
        self._steers: deque[Steer] = deque()
        self._is_aborted = False
        atexit.register(self.close)
        self.result = on_a_thread(lambda: self._run(session), after=after)
        """Gives the run folder, or raises why the mission could not run."""
        self.result.add_done_callback(self._wake)

    @property
    def is_open(self) -> bool:
        """Whether it is neither over, nor told to end."""
        return not (self._is_aborted or self.result.done())

    @property
    def proposal(self) -> Proposal | None:
        """The one that waits for an answer."""
        return self._question.open

    def abort(self) -> None:
        self._is_aborted = True

    def close(self) -> None:
        """Aborts it, and waits until the rover is stopped and the run is closed."""
        self.abort()
        wait([self.result])

    def steer(self, steer: Steer) -> str | None:
        """Returns why not, if that changes nothing. Raises `InputError` for a hint of a wrong length."""
        if steer.kind == "hint" and not 0 < (length := len(printable(steer.text).strip())) <= LONGEST_HINT:
            raise InputError(f"A hint has 1 to {LONGEST_HINT} characters, and this one has {length:,}.")
        if not self.is_open:
            return "No mission is running."
        if steer.kind == "hint" and self.request.is_by_hand:
            return "You chose these steps, so no planner would read a hint."
        self._steers.append(steer)  # In any case: only the mission knows for sure whether it is paused.
        if steer.kind == "hint":
            return None
        was_paused, self.is_paused = self.is_paused, steer.kind == "pause"
        if was_paused == self.is_paused:
            return "The mission is paused already." if was_paused else "The mission is not paused."
        return None

    def answer(self, proposal: Proposal, approval: Approval) -> bool:
        """Returns False, and does nothing, unless `proposal` is the one that still waits."""
        return self.is_open and self._question.answer(proposal, approval)

    def next_proposal(self, timeout_s: float | None = None) -> Proposal | None:
        """Waits for an open proposal. None if the mission is over, or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: (self.is_open and self.proposal) or self.result.done(), timeout_s)
            return self.proposal if self.is_open else None

    def events_after(self, count: int, timeout_s: float | None = None, *, most: int = 200) -> list[Event]:
        """Waits for events beyond the first `count`. There are none if it is over, or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._events) > count or self.result.done(), timeout_s)
            return self._events[count : count + most]

    def listen(self, listener: Sink) -> Future[str | None]:
        """Calls it with each event from the first, on a thread of its own. Gives `result` after the last.

        If the listener raises, the mission is aborted, and the future has that error.
        """

        def tell() -> str | None:
            count = 0
            try:
                while events := self.events_after(count):
                    count += len(events)
                    for event in events:
                        listener(event)
            finally:
                self.close()
            return self.result.result()

        return on_a_thread(tell)

    def _run(self, session: Session) -> str | None:
        try:
            return session.run(
                self.request,
                sink=self._take,
                approver=self._question,
                interrupted=lambda: self._is_aborted,
                steering=lambda: [self._steers.popleft() for _ in range(len(self._steers))],
            )
        finally:
            self._question.cancel()
            atexit.unregister(self.close)

    def _take(self, event: Event) -> None:
        self._note(event)
        if event.actor == "operator" and (kind := event.data.get("steer")) in ("pause", "resume"):
            self.is_paused = kind == "pause"
        with self._changed:
            self._events.append(event)
            self._changed.notify_all()

    def _wake(self, _: object) -> None:
        with self._changed:
            self._changed.notify_all()


class LiveSession:
    """A `Session` for any thread. The session itself gets one call at a time, since a ROS node needs that."""

    def __init__(self, session: Session, config: Config) -> None:
        self._session, self._lock = session, threading.Lock()
        self._last: Future[Any] | None = None
        self.known = KnownSoFar(config)
        self.mission: LiveMission | None = None
        """The present or the last one."""

    def start(self, request: MissionRequest) -> LiveMission:
        """Returns at once. Raises `InputError` while another is open. One that is ending is waited for."""
        with self._lock:
            if self.mission and self.mission.is_open:
                raise InputError("A mission is running already. Stop it first.")
            self.mission = LiveMission(self._session, request, self.known.note, self._last)
            self._last = self.mission.result
            return self.mission

    def stop(self) -> Future[str]:
        """Stops the rover and any mission, whoever started it. Gives what happened."""
        if self.mission:
            self.mission.abort()
        return self.in_turn(self._session.stop)

    def state(self) -> Future[Mapping[str, Any] | None]:
        """The rover's state, once no mission is running."""
        return self.in_turn(self._session.state)

    def picture(self, name: str) -> bytes | None:
        return self._session.picture(name)

    def close(self) -> None:
        """Aborts any mission, waits until its run is closed, and closes the session."""
        if self.mission:
            self.mission.abort()
        self.in_turn(self._session.close).result()

    def in_turn(self, work: Callable[[], _Result]) -> Future[_Result]:
        """Does it between missions, after all that was asked for before."""
        with self._lock:
            self._last = future = on_a_thread(work, after=self._last)
            return future
