"""Tells apart the unsafe motion that no supervisor can prevent. It shares no code with the interlock."""

from collections.abc import Container

from curiosity_bt.rover.vocabulary import DELEGATED, DRIVES, AnyCommand, Command, Instant
from curiosity_bt.sim.body import Body

REACTION_S = 1.5
"""How soon a stop must go out: the age that a reading may have, the dwell, and two ticks."""


class HiddenLosses:
    """Counts motion with the mast up that follows a lost command which another fault hid.

    A lost command is answered like any other. Stalled wheels cannot show that a stop was lost, and a mast
    that is jammed down cannot show that a close was. If the stop then comes late, the motion is not excused.
    """

    def __init__(self, body: Body) -> None:
        self.episodes = 0
        self.farthest_m = 0.0
        """The longest way that the rover went in one of them."""
        self.stop_is_hidden = False
        self._close_is_hidden = False
        self._body = body
        self._lost: set[AnyCommand] = set()
        self._episodes_seen = 0
        self._began: Instant | None = None  # When the present episode began, if it is excused.
        self._began_m = 0.0
        self._stop_was_sent = False

    def sent(self, command: AnyCommand, *, is_lost: bool) -> None:
        self._stop_was_sent = self._stop_was_sent or command is Command.MOVE_STOP
        if is_lost:
            self._lost.add(command)

    def landed(self, command: Command) -> None:
        if command in DELEGATED:
            return
        if command in DRIVES or command is Command.MOVE_STOP:
            self._lost.discard(Command.MOVE_STOP)
            self.stop_is_hidden = False
        else:
            self._lost.discard(Command.MAST_CLOSE)
            self._close_is_hidden = False

    def note(self, now: Instant, faults: Container[str], *, unsafe_before_m: float) -> None:
        """Call it after each step of the body."""
        body = self._body
        if Command.MOVE_STOP in self._lost and "wheel_stall" in faults and body.target_mps:
            self.stop_is_hidden = True
        if Command.MAST_CLOSE in self._lost and "mast_jam_down" in faults and body.owes_a_rise:
            self._close_is_hidden = True
        if body.unsafe_episodes > self._episodes_seen:
            self._episodes_seen = body.unsafe_episodes
            self._began = now if self.stop_is_hidden or self._close_is_hidden else None
            self._began_m, self._stop_was_sent = unsafe_before_m, False
            self.episodes += self._began is not None
        if self._began is None:
            return
        self.farthest_m = max(self.farthest_m, body.unsafe_m - self._began_m)
        if body.is_unsafe and not self._stop_was_sent and now.since(self._began) > REACTION_S:
            self._began = None
            self.episodes -= 1
