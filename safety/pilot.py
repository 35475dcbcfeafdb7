"""The one way from the tree to the rover."""

from collections import deque
from collections.abc import Callable

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.protocol import Rover
from curiosity_bt.rover.reason import Reason
from curiosity_bt.rover.vocabulary import DRIVES, AnyCommand, Command, Instant, Pose, RoverState
from curiosity_bt.safety.breaches import BreachWatch
from curiosity_bt.safety.chart import Chart
from curiosity_bt.safety.guard import Request
from curiosity_bt.safety.guards import NEED_TO_CLOSE_MAST, NEED_TO_STOP_ROVER, Guards, guards_for
from curiosity_bt.safety.monitor import Monitor
from curiosity_bt.safety.travel_limit import TravelLimit

NO_STANDSTILL = Reason("no_standstill", "STANDSTILL NOT CONFIRMED: the rover may still be moving. Check it.")


class Pilot:
    """Sends what the guards allow, gives motion one owner, and repeats a stop until it is measured.

    Call `sense` before each tick and `settle` after it, all on the tick thread.
    """

    def __init__(self, rover: Rover, config: Config, guards: Guards | None = None) -> None:
        self.rover = rover
        self.guards = guards or guards_for(config)
        self.now = rover.now()
        self.state = RoverState()
        self.rejection: Reason | None = None
        """Why the rover, or its adapter, turned down the last command."""
        self.on_command: Callable[[AnyCommand, RoverState], None] | None = None
        self._safety = config.safety
        self._monitor = Monitor(config)
        self._breaches = BreachWatch(config)
        self._in_flight = self._monitor.in_flight
        self._owner: object | None = None
        self._renewed = False
        self._stop_began: Instant | None = None
        self._stop_sent_s = 0.0
        self._unanswered_s: deque[float] = deque(maxlen=32)  # When those commands were sent.
        self._has_driven = False
        self._stopped_stalled = False  # The wheels already stood when the last drive was stopped.
        self._chart: tuple[object, Chart] | None = None
        self._measure()

    @property
    def driving(self) -> bool:
        """Whether a leaf owns the wheels."""
        return self._owner is not None

    @property
    def stopping(self) -> bool:
        """Whether a stop awaits its standstill."""
        return self._stop_began is not None

    @property
    def stop_overdue(self) -> bool:
        began = self._stop_began
        return (
            began is not None
            and self._monitor.clock.elapsed_s(began, self.now) > self._safety.stop_deadline_s
        )

    @property
    def stop_is_over(self) -> bool:
        """Whether standstill is measured, or it is too late for that."""
        return not self.stopping or self.stop_overdue

    @property
    def awaits_reply(self) -> bool:
        """Whether a command other than a stop may still be on its way."""
        return any(self.now.wall_s - sent_s < self._safety.unanswered_s for sent_s in self._unanswered_s)

    @property
    def last_jump(self) -> tuple[Pose, Pose] | None:
        """The poses before and after the latest jump."""
        return self._monitor.last_jump

    @property
    def wheels_turning(self) -> bool:
        """Whether the wheels turn at this instant, without waiting for `safety.dwell_s`."""
        return abs(self.state.speed_mps) > self._safety.still_speed_mps

    @property
    def chart(self) -> Chart:
        """Of the mission's guards in force. It is the same object until their zones change."""
        guards = self.guards.in_force
        limit = next(guard for guard in guards if type(guard) is TravelLimit)
        zoned, centre = [guard for guard in guards if guard.zone], limit.origin or self.state[:2]
        key = (limit, centre, limit.config.limits.radius_m, [guard.zone for guard in zoned])
        if self._chart is None or self._chart[0] != key:
            self._chart = (key, Chart(limit, zoned, centre))
        return self._chart[1]

    def sense(self) -> None:
        """Takes in readings and replies, and keeps a stop in force."""
        self.now = self.rover.now()
        late = False
        for reply in self.rover.take_replies():
            self._monitor.answered(reply, self.now)
            if reply.error_reason and reply.command is not Command.MOVE_STOP:
                self.rejection = reply.error_reason
            if self._unanswered_s and reply.command is not Command.MOVE_STOP and not reply.pending:
                self._unanswered_s.popleft()
            late = late or (reply.command in DRIVES and self._owner is None)
        self._measure()
        if late:  # That drive may have landed after the stop that was meant to end it.
            self._stop()
        elif self._stop_began is not None:
            self._keep_stopping()
        elif self._has_driven and self._owner is None and self._stop_may_be_lost():
            self._stop()

    def settle(self) -> None:
        """Stops a drive that its owner did not renew in this tick."""
        if self._owner is not None and not self._renewed:
            self.halt()
        self._renewed = False
        self._breaches.settle()

    def take_breach(self) -> Reason | None:
        """What was measured to break a guard since the last call, whatever its cause."""
        return self._breaches.take(
            self.state, self.now, is_driven=self.driving, stirring=self._monitor.stirring
        )

    def refusal(self, request: Request) -> Reason | None:
        return self.guards.refusal(request, self.state)

    def move_part(self, command: AnyCommand) -> Reason | None:
        """Sends a command to the mast or a part, or returns why not."""
        if command in DRIVES:
            raise ValueError(f"{command.value} moves no part")
        reason = self.refusal(command)
        # The guards let the mast close at any time, and they wait out the dwell before wheels count.
        is_unguarded = command is Command.MAST_CLOSE or not self.state.may_be_moving
        if reason is None and is_unguarded and (self.wheels_turning or self.driving):
            return NEED_TO_STOP_ROVER
        if reason is None:
            self._send(command)
        return reason

    def secure_mast(self) -> bool:
        """Closes a mast that was told to rise and has not. Returns whether it can no longer rise."""
        if not self.driving and self._in_flight.close_is_due(self.now):
            if self.wheels_turning:
                self.halt()
            else:
                self.move_part(Command.MAST_CLOSE)
        return not self._may_still_rise()

    def drive(self, command: Command, owner: object) -> Reason | None:
        """Starts or renews a drive, or returns why not. The owner calls this on every tick."""
        reason = self.refusal(command)
        if reason is None and self._owner is not owner:
            if self.driving or self.stopping:
                return NEED_TO_STOP_ROVER
            if not self.secure_mast():
                return NEED_TO_CLOSE_MAST
            self._owner, self._stopped_stalled = owner, False
            self._has_driven = True
            self._send(command)
        self._renewed = self._renewed or reason is None
        return reason

    def release(self, owner: object) -> None:
        """Stops the rover if `owner` drives it. A late call cannot stop a successor."""
        if self._owner is owner:
            self.halt()

    def halt(self) -> None:
        """Sends a stop at once, unless one is already being repeated."""
        if self._owner is not None:
            self._owner, self._stopped_stalled = None, not self.wheels_turning
        if self._stop_began is None:
            self._stop()

    def hand_back(self) -> None:
        """Others may drive from now on, so wheels that begin to turn no longer mean a lost stop."""
        self._has_driven = False

    def _may_still_rise(self) -> bool:
        """A raise that is still in flight does not count here, since a guard refuses the drive for that."""
        return self._in_flight.rise_unseen and not self.state.told_to_rise

    def _stop_may_be_lost(self) -> bool:
        """A stall can hide a lost stop. That shows when the wheels come free, but not on stale state."""
        if self.state.stale:
            return self.now.wall_s - self._stop_sent_s >= self._safety.silence_s
        return self._stopped_stalled and self.wheels_turning

    def _stop(self) -> None:
        self._stop_sent_s = self.now.wall_s
        if self._stop_began is None:
            self._stop_began = self.now
        self._send(Command.MOVE_STOP)

    def _keep_stopping(self) -> None:
        if not (self.state.may_be_moving or self.wheels_turning):
            self._stop_began = None
            return
        if self.state.moving and self.wheels_turning:  # So they will show whether this stop has worked.
            self._stopped_stalled = False
        if self.state.paused:  # Nothing can be measured, so the deadline waits.
            self._stop_began = self.now
        if self.now.wall_s - self._stop_sent_s >= self._safety.stop_repeat_s:
            self._stop()

    def _send(self, command: AnyCommand) -> None:
        before = self.state
        if command is not Command.MOVE_STOP:
            self.rejection = None
            self._unanswered_s.append(self.now.wall_s)
            self._breaches.sent(command, before)
        self._monitor.sent(command, self.now)
        self.rover.send(command)
        self._measure()
        if self.on_command:
            self.on_command(command, before)

    def _measure(self) -> None:
        self.state = self._monitor.update(
            self.rover.pose(), self.rover.joints(), self.now, self.rover.signals()
        )
