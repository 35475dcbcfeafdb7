"""Turns raw readings and sent commands into the state that the interlock judges."""

import math
from dataclasses import dataclass

from curiosity_bt.config.schema import Safety
from curiosity_bt.rover.vocabulary import (
    DRIVES,
    RAISES,
    TILT_STOWED_RAD,
    TILT_UP_RAD,
    Command,
    Instant,
    Joints,
    Mast,
    Pose,
    RoverState,
)

_NEVER = Instant(-math.inf, -math.inf)
_NO_POSE = Pose(0.0, 0.0, 0.0, _NEVER)
_NO_JOINTS = Joints(0.0, 0.0, 0.0, _NEVER)


@dataclass
class _Flight:
    command: Command
    expires_s: float  # Rover time, since a paused simulator still owes the effect.
    answered: bool = False


class Monitor:
    """Tracks motion with a dwell, and commands until they are measured or time out. Not thread-safe."""

    def __init__(self, safety: Safety) -> None:
        self._safety = safety
        self._flights: list[_Flight] = []
        self._latched = False  # A drive has been sent, and no stop since.
        self._driven_s = -math.inf  # The last wall time at which a drive could be in force.
        self._turning = False
        self._moving: bool | None = None
        self._agreed_s = -math.inf  # The last wall time at which the wheels agreed with `_moving`.
        self._clock = _NEVER  # When the rover's clock last advanced.

    def sent(self, command: Command, now: Instant) -> None:
        if command in DRIVES or command in RAISES:
            self._flights.append(_Flight(command, now.rover_s + self._safety.unanswered_s))
        if command in DRIVES:
            self._latched = True
        elif command is Command.MOVE_STOP:
            if self._latched and not self._turning:
                # Stalled wheels cannot show that a stop has landed, so it is repeated for a while.
                expires_s = now.rover_s + self._safety.command_timeout_s
                self._flights.append(_Flight(Command.MOVE_FORWARD, expires_s, answered=True))
            self._latched = False

    def answered(self, command: Command, now: Instant) -> None:
        """Notes a reply. Even an error leaves the command in flight: it may have got through."""
        for flight in self._flights:
            if flight.command is command and not flight.answered:
                flight.answered = True
                flight.expires_s = now.rover_s + self._safety.command_timeout_s
                return

    def update(self, pose: Pose | None, joints: Joints | None, now: Instant) -> RoverState:
        safety = self._safety
        pose, joints = pose or _NO_POSE, joints or _NO_JOINTS
        if now.rover_s != self._clock.rover_s:
            self._clock = now
        joints_stale = now.rover_s - joints.received.rover_s > safety.state_max_age_s
        joints_silent = now.wall_s - joints.received.wall_s > safety.silence_s
        mast = Mast.UNKNOWN if joints_stale else self._mast(joints.tilt_rad)
        self._turning = not abs(joints.wheel_speed_mps) <= safety.still_speed_mps  # NaN counts as turning.
        if joints is not _NO_JOINTS:
            self._track_wheels(joints.received.wall_s)

        driven, rising = self._latched, False
        if self._flights:
            self._land(now, mast)
            driven = driven or any(flight.command in DRIVES for flight in self._flights)
            rising = any(flight.command in RAISES for flight in self._flights)
        if driven:
            self._driven_s = now.wall_s
        return RoverState(
            pose.x_m,
            pose.y_m,
            pose.yaw_rad,
            joints.pan_rad,
            mast,
            joints.wheel_speed_mps,
            bool(self._moving),
            # Only a reading taken a dwell after the drive ended can show that it is over.
            told_to_move=driven or joints.received.wall_s < self._driven_s + safety.dwell_s,
            told_to_rise=rising,
            stale=joints_stale or now.rover_s - pose.received.rover_s > safety.state_max_age_s,
            silent=joints_silent or now.wall_s - pose.received.wall_s > safety.silence_s,
            paused=joints_silent and now.wall_s - self._clock.wall_s > safety.silence_s,
        )

    def _mast(self, tilt_rad: float) -> Mast:
        if abs(tilt_rad - TILT_STOWED_RAD) <= self._safety.joint_tolerance_rad:
            return Mast.STOWED
        if abs(tilt_rad - TILT_UP_RAD) <= self._safety.joint_tolerance_rad:
            return Mast.DEPLOYED
        return Mast.MOVING

    def _track_wheels(self, read_s: float) -> None:
        """The verdict changes once the wheels have disagreed with it for the dwell, so a jolt is no drive."""
        if self._moving in (None, self._turning) or read_s - self._agreed_s > self._safety.dwell_s:
            self._moving = self._turning
            self._agreed_s = read_s

    def _land(self, now: Instant, mast: Mast) -> None:
        def is_over(flight: _Flight) -> bool:
            measured = self._turning and self._moving if flight.command in DRIVES else mast is Mast.DEPLOYED
            return now.rover_s >= flight.expires_s or bool(flight.answered and measured)

        self._flights = [flight for flight in self._flights if not is_over(flight)]
