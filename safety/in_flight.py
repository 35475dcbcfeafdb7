"""What the commands that were sent may still do. The pilot and the adapter both keep track with this."""

import math
from dataclasses import dataclass

from curiosity_bt.config.schema.safety import Safety
from curiosity_bt.rover.vocabulary import DRIVES, NEVER, RAISES, AnyCommand, Command, Instant, Reply


@dataclass
class _Pending:
    """A drive or a raise whose effect has not been measured yet."""

    command: Command
    since: Instant
    limit_s: float
    answered: bool = False

    def has_expired(self, now: Instant) -> bool:
        """On both clocks: a paused simulator has not yet acted, and a fast one has slow messages."""
        since, limit_s = self.since, self.limit_s
        return now.rover_s >= since.rover_s + limit_s and now.wall_s + 1e-6 >= since.wall_s + limit_s


@dataclass
class _CommandOrder:
    """Whether a stop, or a close, is known to have arrived after the last drive or raise. In wall time.

    Two commands may land in either order. So a stop undoes a drive only if it was sent after the drive's
    reply, and has had a reply of its own. The same goes for a close after a raise.
    """

    commanded_s: float = -math.inf
    cancelled_s: float = -math.inf

    @property
    def may_be_in_force(self) -> bool:
        return self.cancelled_s < self.commanded_s


class InFlight:
    """Tracks each drive and raise until it is measured, or known to be undone. Not thread-safe."""

    def __init__(self, safety: Safety) -> None:
        self._safety = safety
        self._pending: list[_Pending] = []
        self._wheels, self._mast = _CommandOrder(), _CommandOrder()
        self.drive: Command | None = None
        """The drive that has been sent, with no stop since."""
        self._turning = False
        self._close_sent = NEVER
        self.driven = False
        """Whether a drive may be in force, as of the last `update`."""
        self.rising = False
        """Whether a raise is on its way, as of the last `update`."""

    @property
    def rise_unseen(self) -> bool:
        """Whether the mast may have been told to rise, and never did. It would rise when it came free."""
        return self._mast.may_be_in_force

    def assume_a_rise(self, now: Instant) -> None:
        """For a tracker that cannot know what was sent before it began."""
        self._mast.commanded_s = now.wall_s

    def close_is_due(self, now: Instant) -> bool:
        """Whether a close that is sent now would undo an unseen rise, with no such close on its way."""
        if not self.rise_unseen or self._awaits_reply(RAISES):
            return False
        sent = self._close_sent
        return sent.wall_s < self._mast.commanded_s or now.wall_s - sent.wall_s > self._safety.reply_timeout_s

    def sent(self, command: Command, now: Instant) -> None:
        if command in DRIVES or command in RAISES:
            self._pending.append(_Pending(command, now, self._safety.unanswered_s))
            self._order_of(command).commanded_s = now.wall_s
            self.drive = command if command in DRIVES else self.drive
        elif command is Command.MAST_CLOSE:
            self._close_sent = now
        else:
            if self.drive and not self._turning:
                # Stalled wheels cannot show that a stop has worked, so it is repeated for a while.
                limit_s = self._safety.command_timeout_s
                self._pending.append(_Pending(Command.MOVE_FORWARD, now, limit_s, answered=True))
            self.drive = None

    def answered(self, reply: Reply, now: Instant) -> None:
        """Even an error leaves a drive or a raise in flight: it may have got through."""
        command, order = reply.command, self._order_of(reply.command)
        if reply.pending:
            return
        if command not in DRIVES and command not in RAISES:
            if reply.sent_s is not None:
                order.cancelled_s = max(order.cancelled_s, reply.sent_s)
            elif command is Command.MAST_CLOSE:
                self._close_sent = NEVER
            return
        order.commanded_s = now.wall_s
        for each in self._pending:
            if each.command is command and not each.answered:
                each.answered, each.since, each.limit_s = True, now, self._safety.command_timeout_s
                return

    def update(self, now: Instant, *, turning: bool, up_s: float | None) -> None:
        """Takes in what is measured. `up_s` is the wall time of a reading that shows the mast up."""
        self._turning = turning
        self.driven, self.rising = self.drive is not None or self._wheels.may_be_in_force, False
        if self._pending:
            is_up = up_s is not None
            self._pending = [
                each
                for each in self._pending
                if not each.has_expired(now)
                and not (each.answered and (turning if each.command in DRIVES else is_up))
            ]
            self.driven = self.driven or any(each.command in DRIVES for each in self._pending)
            self.rising = any(each.command in RAISES for each in self._pending)
        if up_s is not None and self._mast.may_be_in_force:
            self._saw_mast_up(up_s)

    def _saw_mast_up(self, read_s: float) -> None:
        """A mast that is up after the last raise can be stowed again only by a later close."""
        if not self._awaits_reply(RAISES):
            self._mast.cancelled_s = max(self._mast.cancelled_s, read_s)

    def _order_of(self, command: AnyCommand) -> _CommandOrder:
        return self._wheels if command in DRIVES or command is Command.MOVE_STOP else self._mast

    def _awaits_reply(self, commands: frozenset[Command]) -> bool:
        return any(each.command in commands and not each.answered for each in self._pending)
