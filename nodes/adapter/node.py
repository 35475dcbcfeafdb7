"""The adapter: the rover's services behind the interlock, and the dead-man stop."""

import functools
import json
import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_msgs.msg import String
from std_srvs.srv import Trigger

from curiosity_bt.common.errors import InputError
from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.adapter.deadman import LEASE_GIVEN_BACK, LEASE_LAPSED, DeadMan
from curiosity_bt.nodes.adapter.heartbeat import Heartbeat
from curiosity_bt.nodes.common.agreement import Agreement
from curiosity_bt.nodes.common.brake import Brake
from curiosity_bt.nodes.common.inbox import Inbox, reliable
from curiosity_bt.nodes.common.moving_actions import MovingActions
from curiosity_bt.nodes.common.parts import RobotService
from curiosity_bt.nodes.common.program import Program
from curiosity_bt.nodes.common.sensors import Sensors
from curiosity_bt.nodes.common.signals import SignalReader
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import (
    DELEGATED,
    DRIVES,
    AnyCommand,
    Command,
    Reply,
    commands_of,
    is_optional,
    services_of,
    velocity_of,
)
from curiosity_bt.safety.guard import StateGuard
from curiosity_bt.safety.guards import NEED_TO_CLOSE_MAST, Guards, guards_for
from curiosity_bt.safety.monitor import Monitor

PERIOD_S = 0.05
_ALERT_S = 10.0  # For how long after a command it keeps that pace, though nothing moves.
TWO_ROVERS = "Two rovers publish on {}: stop one of them"
STOPPED_BY_CALL = "The rover was stopped by a call to the adapter"
OVERTAKEN = "A stop came after this command"
SHUTTING_DOWN = "The adapter is shutting down"


class Adapter(Program):
    leave_within_s = 3.0

    def __init__(self, node: Node) -> None:
        super().__init__(node)
        config, topics = self.config, self.config.topics
        self._sensors = Sensors(node, config, with_parts=True)
        self._signals = SignalReader(node, config, self._sensors.ages)
        self._velocity: tuple[float, float] | None = None  # What a differential base is being sent.
        self._guards = _guards_of(config)
        self._agreement = Agreement(node, config, self.announce("adapter"))
        self._monitor = Monitor(config)
        self._in_flight = self._monitor.in_flight
        self._is_shared = (
            config.robot.kind.takes_velocity
        )  # Others may send to its cmd_vel, as a joystick does.
        self._dead_man = DeadMan(config.ros, is_shared=self._is_shared)
        self._brake = Brake(node, config)
        self._leases = Inbox.on(node, String, topics.lease, reliable(10))
        self._heartbeat = Heartbeat(node, config)
        self._actions = MovingActions(node)
        self._cancelled_s = self._busy_until_s = 0.0
        self._stopped: dict[str, str] = {}
        self._waiting: list[tuple[float, Future]] = []
        self._stops = 0
        self._has_rover = self._leaving = False
        self._clients: dict[AnyCommand, RobotService] = {}
        side_by_side = ReentrantCallbackGroup()  # A stop must not wait for a slow drive's reply.
        # The executor serves in this order, so that a stop is the last word among calls that come together.
        for command in commands_of(config.robot):
            if command is not Command.MOVE_STOP:
                if command in services_of(config.robot):
                    self._clients[command] = RobotService(node, config, command)
                serve = functools.partial(self._serve, command)
                name = topics.of_adapter(command.value)
                node.create_service(Trigger, name, serve, callback_group=side_by_side)
        self._unseen = list(self._clients.values())
        node.create_service(Trigger, topics.of_adapter("move_stop"), self._serve_stop)
        node.create_service(Trigger, topics.of_adapter("get_status"), self._serve_status)
        self._sense()
        # Its predecessor may have died during a drive, or after it had told a jammed mast to rise.
        self._stop("The adapter started", briefly=self._is_shared)
        if config.robot.has_mast:
            self._in_flight.assume_a_rise(self._now)
        self._watching = self.every(PERIOD_S, self._watch)
        self.log.info(f"Guarding the rover, under {topics.adapter}/.")

    def begin_to_leave(self) -> None:
        self._leaving = True
        self._wake()
        self._sense()
        if self._dead_man.driving or not self._heartbeat.is_second:
            self._stop(SHUTTING_DOWN, briefly=self._is_shared and not self._dead_man.driving)
        else:  # The robot is the other adapter's to stop.
            self._brake.release()

    def may_leave(self) -> bool:
        nothing_to_measure = self._state.paused and self._brake.answered
        is_stopped = (not self._brake.engaged and self._brake.answered) or nothing_to_measure
        return self._actions.settle() and is_stopped

    def _sense(self) -> None:
        self._now = self._sensors.poll()
        for lease in self._leases.oldest_first():
            self._dead_man.renew(lease.data, self._now.wall_s)
            self._actions.note(lease.data)
        self._in_flight.answered(Reply(Command.MOVE_STOP, sent_s=self._brake.landed_s), self._now)
        self._signals.poll(self._now)
        self._state = self._monitor.update(
            self._sensors.pose, self._sensors.joints, self._now, self._signals.readings
        )

    def _watch(self) -> None:
        self._sense()
        now_s = self._now.wall_s
        self._brake.update(self._state, self._now)
        if not self._brake.engaged and (reason := self._reason_to_stop()):
            self._stop(reason)
            if reason is not LEASE_GIVEN_BACK:
                self.log.warning(f"Stopping: {reason}.")
        if self._brake.engaged and now_s - self._cancelled_s >= self.config.safety.stop_repeat_s:
            self._cancel_actions()  # A goal may be accepted after the first cancel.
        self._actions.settle()
        if self._velocity is not None:
            self._brake.velocity.send(*self._velocity)
        for deadline_s, outcome in self._waiting:
            if now_s > deadline_s and not outcome.done():
                outcome.set_result(False)
        self._waiting = [each for each in self._waiting if not each[1].done()]
        self._has_rover = self._has_rover or self._finds_rover()
        # A part's client is made when its service shows, so that it is connected before the first command.
        self._unseen = [client for client in self._unseen if not client.is_ready()]
        self._heartbeat.send(has_rover=self._has_rover and not self._sensors.conflict, **self._stopped)
        if (rival := self._heartbeat.objection(now_s)) and self._heartbeat.is_second and not self._leaving:
            raise InputError(f"{rival}.")
        is_busy = self._brake.engaged or self._dead_man.driving or self._waiting or now_s < self._busy_until_s
        is_still = (
            self._state.speed_mps <= self.config.safety.still_speed_mps and not self._state.may_be_moving
        )
        self.pace(self._watching, PERIOD_S, is_idle=is_still and not is_busy)

    def _wake(self) -> None:
        self._busy_until_s = time.monotonic() + _ALERT_S
        self.pace(self._watching, PERIOD_S, is_idle=False)

    def _finds_rover(self) -> bool:
        offered = all(client.is_ready() or is_optional(command) for command, client in self._clients.items())
        return offered and self._brake.has_service and not self._state.stale

    def _reason_to_stop(self) -> str | None:
        conflict = self._conflict() if self._dead_man.driving else None
        if not conflict and (reason := self._guards.reason_to_stop(self._state)):
            return reason
        return conflict or self._dead_man.verdict(self._state, self._now.wall_s)

    def _stop(self, reason: str, *, briefly: bool = False) -> None:
        self._velocity = None
        self._brake.engage(self._now, briefly=briefly)
        self._cancel_actions()
        self._stops += 1
        self._in_flight.sent(Command.MOVE_STOP, self._now)
        if self._dead_man.driving:
            self._stopped = {"lease": self._dead_man.lease, "reason": reason}
            self._dead_man.end()

    def _cancel_actions(self) -> None:
        self._cancelled_s = self._now.wall_s
        self._actions.cancel()

    def _conflict(self) -> str | None:
        topic = self.config.topics.odometry
        if rival := self._heartbeat.objection(self._now.wall_s):
            return rival
        if self.node.count_publishers(topic) > 1:
            return TWO_ROVERS.format(topic)
        late = self._sensors.ages.objection(self._now) if self._state.stale else None
        return self._agreement.objection("adapter") or self._sensors.conflict or late

    def _objection(self, command: AnyCommand) -> str | None:
        if self._leaving:
            return SHUTTING_DOWN
        if reason := self._conflict() or self._guards.refusal(command, self._state):
            return reason
        if (client := self._clients.get(command)) is None:
            return (
                None if self._brake.has_service else "The rover could not be stopped: nothing would hear it"
            )
        return None if client.is_ready() else f"The rover does not offer {client.name}"

    async def _serve(self, command: AnyCommand, _request: Any, response: Any) -> Any:
        self._wake()
        reason = await self._prepare_to_drive(command) if command in DRIVES else None
        self._sense()
        reason = reason or self._objection(command) or await self._forward(command)
        response.success, response.message = reason is None, reason or f"Sent {command.value}"
        return response

    async def _prepare_to_drive(self, command: AnyCommand) -> str | None:
        """Lets an earlier stop land, since calls may be served in any order, and undoes an unseen rise."""
        stops, began_s = self._stops, time.monotonic()
        if not self._brake.answered:
            await self._within(self._brake.reply, self.config.safety.stop_repeat_s)
        for reply in [each for each in self._actions.replies.values() if not each.done()]:
            await self._within(reply, self.config.safety.stop_repeat_s)
        self._sense()
        if self._in_flight.rise_unseen and not self._state.moving:
            if reason := self._objection(command) or await self._forward(Command.MAST_CLOSE):
                return reason
            self._sense()
        if stops != self._stops:
            return OVERTAKEN
        if self._dead_man.has_lapsed_since(began_s, self._now.wall_s):
            return LEASE_LAPSED
        return (self._objection(command) or NEED_TO_CLOSE_MAST) if self._in_flight.rise_unseen else None

    async def _forward(self, command: AnyCommand) -> str | None:
        sent_s = self._now.wall_s
        self._monitor.sent(command, self._now)
        if command in DRIVES:
            self._brake.release()
            self._actions.forget()
            self._dead_man.begin(self._now.wall_s)
        if (client := self._clients.get(command)) is None:  # A velocity, or a delegated drive.
            self._velocity = None if command in DELEGATED else velocity_of(command, self.config.robot)
            if self._velocity is not None:
                self._brake.velocity.send(*self._velocity)
            self._answered(Reply(command, sent_s=sent_s))
            return None

        def note(reply: Future) -> None:
            refusal = client.refusal_in(reply.result())
            self._answered(Reply(command, Reason("refused", refusal) if refusal else None, sent_s=sent_s))

        reply = client.call()
        reply.add_done_callback(note)
        if await self._within(reply, self.config.safety.reply_timeout_s):
            return client.refusal_in(reply.result())
        reason = f"The rover did not answer {client.name}"
        if command in DRIVES:
            self._stop(reason)
        return reason

    def _within(self, reply: Future, timeout_s: float) -> Future:
        """Whether the reply comes in time."""
        outcome = Future(executor=self.node.executor)
        self._waiting.append((time.monotonic() + timeout_s, outcome))
        reply.add_done_callback(lambda _: outcome.done() or outcome.set_result(True))
        return outcome

    def _answered(self, reply: Reply) -> None:
        self._sense()
        self._monitor.answered(reply, self._now)
        if reply.command in DRIVES and not self._dead_man.driving:  # It may have landed after its stop.
            self._brake.engage(self._now)

    def _serve_stop(self, _request: Any, response: Any) -> Any:
        self._wake()
        self._sense()
        self._stop(STOPPED_BY_CALL)
        topics = self.config.topics
        missing = f"The rover does not offer {topics.move_stop}: sent zero on {topics.cmd_vel}"
        if self.config.robot.kind.takes_velocity:
            missing = f"Sent zero on {topics.cmd_vel}, but nothing listens there"
        response.success, response.message = True, "Sent move_stop" if self._brake.has_service else missing
        return response

    def _serve_status(self, _request: Any, response: Any) -> Any:
        self._sense()
        state, reason = self._state, self._objection(Command.MOVE_FORWARD)
        status = {
            **state.record(),
            "moving": state.may_be_moving,
            "may_move": reason is None,
            "reason": reason,
            "last_stop": self._stopped.get("reason"),
        }
        response.success, response.message = True, json.dumps(status)
        return response


def _guards_of(config: Config) -> Guards:
    if not config.agent.modules:
        return guards_for(config)
    from curiosity_bt.missions.plugins import (
        load_guards,  # It imports py_trees, which the adapter seldom needs.
    )

    try:
        return load_guards(config)
    except InputError as error:  # The adapter must run all the same, since it holds the dead-man stop.
        reason = Reason("guards_unknown", f"The adapter cannot load the guards: {error}")
        return Guards([*guards_for(config).all, StateGuard("guards unknown", reason, lambda _: True)])


PROGRAM = Adapter
