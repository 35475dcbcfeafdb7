"""Unsafe logic, to show that the checks can fail."""

from unittest import mock

from curiosity_bt.rover.vocabulary import Command
from curiosity_bt.safety.in_flight import InFlight


class _Trusting(InFlight):
    """Takes a stop or a close to have worked as soon as it is sent."""

    def sent(self, command, now):
        super().sent(command, now)
        if command in (Command.MAST_CLOSE, Command.MOVE_STOP):
            self._order_of(command).cancelled_s = now.wall_s

    def answered(self, reply, now):
        order = self._order_of(reply.command)
        commanded_s = order.commanded_s
        super().answered(reply, now)
        order.commanded_s = commanded_s

    def close_is_due(self, now):
        return self.rise_unseen


def trusting_the_order_of_commands():
    """A pilot that is made inside this block believes that commands land in the order sent."""
    return mock.patch("curiosity_bt.safety.monitor.InFlight", _Trusting)
