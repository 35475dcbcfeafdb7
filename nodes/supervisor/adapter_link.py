"""The supervisor's end of the adapter: commands, the motion lease, and the adapter's heartbeat."""

import math
import uuid
from dataclasses import dataclass
from typing import Any

from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from curiosity_bt.config.schema import Config
from curiosity_bt.missions.plugins import load_guards
from curiosity_bt.nodes.adapter.deadman import LEASE_LAPSED
from curiosity_bt.nodes.adapter.heartbeat import news_in
from curiosity_bt.nodes.common.inbox import Inbox, reliable
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import (
    DRIVES,
    AnyCommand,
    Command,
    Instant,
    Reply,
    commands_of,
    is_optional,
)
from curiosity_bt.safety.guards import NEED_TO_STOP_ROVER

NO_ADAPTER = Reason("no_adapter", "The adapter does not answer")
_GRACE_S = 1.0
_REFUSED = "adapter_refused"  # A refusal that comes from no guard. Waiting will not clear it.


def _is_seldom_used(command: AnyCommand) -> bool:
    """A mission need not wait for its service."""
    return command is Command.OWN_DRIVE or is_optional(command)


@dataclass
class _Call:
    command: AnyCommand
    began: Instant
    offer_until_s: float
    offered_s: float = 0.0
    reply: Any = None
    """The future of the request that is out, if one is."""
    reason: Reason | None = NO_ADAPTER


class AdapterLink:
    """Times are in wall time, unless named as the rover's.

    The adapter measures for itself, so it may learn of a standstill or a stowed mast a moment after the tree
    has. A command that its interlock refuses is therefore offered again for a second on both clocks, unless
    another follows.

    A refusal for a moving rover is waited out for longer. The supervisor's direct stop may land before the
    adapter hears of it. The adapter then sees still wheels during a drive, takes that for a stall, and does
    not trust the stop for `safety.command_timeout_s`.
    """

    def __init__(self, node: Node, config: Config) -> None:
        self._config = config
        self._guards, topics = load_guards(config), config.topics
        self._clients = {
            each: node.create_client(Trigger, topics.of_adapter(each.value))
            for each in commands_of(config.robot)
        }
        self._leases = node.create_publisher(String, topics.lease, reliable())
        self._heartbeats = Inbox.on(node, String, topics.heartbeat, reliable())
        self._heard_s = -math.inf
        self._updated_s = 0.0
        self._has_rover = False
        self._calls: list[_Call] = []
        self._latest: _Call | None = None
        self._drive: tuple[str, AnyCommand] | None = None  # The lease that is held, and what for.
        self._replies: list[Reply] = []
        self.silent_s = math.inf
        """How long ago the adapter was last heard."""

    @property
    def alive(self) -> bool:
        return self.silent_s <= self._config.ros.lease_s

    def is_ready(self) -> bool:
        needed = (client for command, client in self._clients.items() if not _is_seldom_used(command))
        served = all(client.service_is_ready() for client in needed)
        return self.alive and self._has_rover and served and self._leases.get_subscription_count() > 0

    def send(self, command: AnyCommand, now: Instant) -> None:
        if command in DRIVES:
            action = f" {self._config.robot.base.navigate}" * (command is Command.NAVIGATE)
            self._drive = (uuid.uuid4().hex + action, command)
            self.renew_lease()
        self._latest = call = _Call(command, now, now.wall_s + _GRACE_S)
        self._calls.append(call)
        self._offer(call, now.wall_s)
        if command is Command.MOVE_STOP:
            self._drive = None
            self._leases.publish(String())

    def name_action(self, name: str) -> None:
        """Has the adapter cancel this action whenever it stops the user's own drive."""
        if self._drive is not None and self._drive[1] is Command.OWN_DRIVE:
            self._drive = (f"{self._drive[0]} {name}", self._drive[1])
            self.renew_lease()

    def renew_lease(self) -> None:
        if self._drive is not None:
            self._leases.publish(String(data=self._drive[0]))

    def update(self, now: Instant) -> None:
        """Call it before each tick."""
        now_s = now.wall_s
        away_s, self._updated_s = now_s - (self._updated_s or now_s), now_s
        if away_s > self._config.ros.lease_s:  # It is this process that was held up, and it heard nothing.
            self._heard_s += away_s
            self._end_drive(Reason("adapter_stopped", LEASE_LAPSED))
        if (heartbeat := self._heartbeats.newest()) is not None:
            self._heard_s = now_s
            news = news_in(heartbeat.data)
            self._has_rover = bool(news.get("has_rover"))
            if self._drive is not None and news.get("lease") == self._drive[0]:
                self._end_drive(Reason("adapter_stopped", str(news.get("reason"))))
        self.silent_s = now_s - self._heard_s
        if not self.alive:
            self._end_drive(NO_ADAPTER)
        self._calls = [call for call in self._calls if not self._is_over(call, now)]

    def take_replies(self) -> list[Reply]:
        replies, self._replies = self._replies, []
        return replies

    def _end_drive(self, reason: Reason) -> None:
        if self._drive is not None:
            self._replies.append(Reply(self._drive[1], reason, pending=True))
            self._drive = self._latest = None

    def _offer(self, call: _Call, now_s: float) -> None:
        call.offered_s = now_s
        client = self._clients[call.command]
        if self.alive and client.service_is_ready():
            call.reply = client.call_async(Trigger.Request())

    def _is_over(self, call: _Call, now: Instant) -> bool:
        if call.reply is not None:
            if not call.reply.done():
                return self._gives_up(call, now.wall_s - call.offered_s)
            answer, call.reply = call.reply.result(), None
            call.reason = (
                None if answer.success else self._guards.reason_for(answer.message, otherwise=_REFUSED)
            )
        safety, code = self._config.safety, call.reason.code if call.reason else None
        patience_s = 0.0 if code == NO_ADAPTER.code else _GRACE_S
        waited_s = now.rover_s - call.began.rover_s
        if code == NEED_TO_STOP_ROVER.code:
            patience_s += safety.command_timeout_s
            if min(waited_s, now.wall_s - call.began.wall_s) <= safety.command_timeout_s:
                call.offer_until_s = now.wall_s + safety.dwell_s + _GRACE_S
        is_patient = now.wall_s < call.offer_until_s or waited_s < patience_s
        if call is self._latest and code not in (None, _REFUSED) and is_patient:
            self._offer(call, now.wall_s)
            return False
        # The failure of a command that another has replaced must not be laid on that one.
        reason = call.reason if call is self._latest else None
        self._replies.append(Reply(call.command, reason, sent_s=None if call.reason else call.offered_s))
        return True

    def _gives_up(self, call: _Call, waited_s: float) -> bool:
        """An overdue call fails at once, but is kept for a while: a late drive must be stopped again."""
        timeout_s = self._config.safety.reply_timeout_s + _GRACE_S
        if waited_s > timeout_s and call is self._latest:
            self._replies.append(Reply(call.command, NO_ADAPTER, pending=True))
            self._latest = None
        if waited_s > 10 * timeout_s:
            self._clients[call.command].remove_pending_request(call.reply)
            return True
        return False
