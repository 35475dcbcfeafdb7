"""Turns raw readings and sent commands into the state that the interlock judges."""

import math
from collections.abc import Mapping

from curiosity_bt.config.schema import Config
from curiosity_bt.rover.vocabulary import (
    NEVER,
    TILT_STOWED_RAD,
    TILT_UP_RAD,
    AnyCommand,
    Command,
    Instant,
    Joints,
    Mast,
    PartCommand,
    Pose,
    Reply,
    RoverState,
    SignalReading,
    motion_between,
)
from curiosity_bt.safety.clock_rate import ClockRate
from curiosity_bt.safety.in_flight import InFlight
from curiosity_bt.safety.part import PartTracker
from curiosity_bt.safety.signals import Signals

_NO_POSE = Pose(0.0, 0.0, 0.0, NEVER)
_NO_JOINTS = Joints(0.0, 0.0, 0.0, NEVER)
_NO_SIGNALS: Mapping[str, SignalReading] = {}
_LATE_SHARE = 0.4
"""Messages travel in wall time. So however fast the clock, a reading gets this share of its age limit."""
_BLIND_S = 2.0


class Monitor:
    """Judges the age of readings, motion with a dwell, and jumps of the pose. Not thread-safe."""

    def __init__(self, config: Config) -> None:
        self._safety = safety = config.safety
        self._has_mast, self._signals = config.robot.has_mast, Signals(config)
        self._parts = {name: PartTracker(name, part, safety) for name, part in config.robot.fitted.items()}
        self._base = config.robot.base
        self._max_correction_m = config.robot.max_correction_m
        self._tick_s = 0.0  # The rover time between the last two updates.
        self.clock = ClockRate(safety)
        self.in_flight = InFlight(safety)
        self._driven = NEVER  # The last instant at which a drive could be in force.
        self._moving: bool | None = None
        self._agreed = NEVER  # The last reading in which the wheels agreed with `_moving`.
        self._pose = _NO_POSE
        self._rolled_s = 0.0  # For how long the rover may have driven since that pose.
        self._late_s = 0.0  # How old that pose was when it came.
        self._updated = NEVER
        self._rolls = False
        self._jumps = 0
        self.stirring: list[str] = []
        """The parts that are measured to move."""
        self.last_jump: tuple[Pose, Pose] | None = None
        """The poses before and after the latest jump."""

    def sent(self, command: AnyCommand, now: Instant) -> None:
        if isinstance(command, PartCommand):
            self._parts[command.part].sent(now)
        else:
            self.in_flight.sent(command, now)

    def answered(self, reply: Reply, now: Instant) -> None:
        if isinstance(command := reply.command, PartCommand):
            self._parts[command.part].answered(reply, command.pose, now)
        else:
            self.in_flight.answered(reply, now)

    def update(
        self,
        pose: Pose | None,
        joints: Joints | None,
        now: Instant,
        signals: Mapping[str, SignalReading] = _NO_SIGNALS,
    ) -> RoverState:
        safety, clock, in_flight = self._safety, self.clock, self.in_flight
        pose, joints = pose or _NO_POSE, joints or _NO_JOINTS
        if not math.isfinite(pose.x_m + pose.y_m + pose.yaw_rad):  # No zone could judge it.
            pose = self._pose
        clock.note(now)
        self._signals.update(signals, now)
        read = joints.received
        joints_stale = self._is_stale(read, now)
        parts = {name: each.update(joints, now, is_stale=joints_stale) for name, each in self._parts.items()}
        self.stirring = [name for name, each in self._parts.items() if each.stirs(read)]
        mast = (
            Mast.NONE if not self._has_mast else Mast.UNKNOWN if joints_stale else self._mast(joints.tilt_rad)
        )
        turning = not abs(joints.wheel_speed_mps) <= safety.still_speed_mps  # NaN counts as turning.
        if joints is not _NO_JOINTS:
            self._track_wheels(read, turning=turning)
        moving = bool(self._moving)
        in_flight.update(now, turning=turning, up_s=read.wall_s if mast is Mast.DEPLOYED else None)
        if in_flight.driven:
            self._driven = now
        self._track_rolling(now, read, rolls=in_flight.driven or turning or moving)
        if pose is not self._pose:
            self._late_s = min(now.rover_s - pose.received.rover_s, _BLIND_S)
            self._track_pose(pose)
        navigates = in_flight.drive is Command.NAVIGATE  # Its way is not known, so the measured one counts.
        drive = (
            self._measured_drive(joints)
            if navigates or (turning and not in_flight.drive)
            else in_flight.drive
        )
        return RoverState(
            pose.x_m,
            pose.y_m,
            pose.yaw_rad,
            joints.pan_rad,
            mast,
            joints.wheel_speed_mps,
            moving,
            # Only a reading taken a dwell after the drive ended can show that it is over.
            told_to_move=in_flight.driven or clock.is_within(self._driven, read, safety.dwell_s),
            told_to_rise=in_flight.rising,
            stale=joints_stale or self._is_stale(pose.received, now),
            silent=clock.stopped or self._is_silent(read, now) or self._is_silent(pose.received, now),
            paused=clock.stopped and now.wall_s - read.wall_s > safety.silence_s,
            jumps=self._jumps,
            parts=parts,
            drive=drive,
            navigated=(joints.forward_mps or 0.0, joints.turn_radps) if navigates else None,
            unseen_m=self._unseen_m(joints),
            signals=self._signals.values,
            guarded_signals=self._signals.guarded,
            signal_faults=self._signals.faults,
            corrected=pose.corrected,
        )

    def _unseen_m(self, joints: Joints) -> float:
        """The way since the last pose, that of one more tick, and the braking distance."""
        speed_mps = max(self._base.speed_mps, joints.wheel_speed_mps)
        blind_s = self._late_s + self._rolled_s + self._tick_s
        return blind_s * speed_mps + speed_mps**2 / (2 * self._base.braking_mps2)

    def _measured_drive(self, joints: Joints) -> Command:
        """What wheels that nobody here has told to turn seem to do. Curiosity's are taken to go forwards."""
        if joints.forward_mps is None or joints.forward_mps > self._safety.still_speed_mps:
            return Command.MOVE_FORWARD
        if joints.forward_mps < -self._safety.still_speed_mps:
            return Command.MOVE_BACKWARD
        return Command.TURN_RIGHT if joints.turn_radps < 0 else Command.TURN_LEFT

    def _is_stale(self, read: Instant, now: Instant) -> bool:
        limit_s = self._safety.state_max_age_s
        return now.rover_s - read.rover_s > limit_s and now.wall_s - read.wall_s > limit_s * _LATE_SHARE

    def _is_silent(self, read: Instant, now: Instant) -> bool:
        return read is not now and self.clock.elapsed_s(read, now) > self._safety.silence_s

    def _mast(self, tilt_rad: float) -> Mast:
        if abs(tilt_rad - TILT_STOWED_RAD) <= self._safety.joint_tolerance_rad:
            return Mast.STOWED
        if abs(tilt_rad - TILT_UP_RAD) <= self._safety.joint_tolerance_rad:
            return Mast.DEPLOYED
        return Mast.MOVING

    def _track_wheels(self, read: Instant, *, turning: bool) -> None:
        """The verdict changes once the wheels have disagreed with it for the dwell, so a jolt is no drive."""
        if self._moving in (None, turning) or self.clock.elapsed_s(self._agreed, read) > self._safety.dwell_s:
            self._moving = turning
            self._agreed = read

    def _track_rolling(self, now: Instant, read: Instant, *, rolls: bool) -> None:
        """A rover that falls silent is stopped. So without readings it drives for `_BLIND_S` at most."""
        if (rolls or self._rolls) and self._updated.rover_s - read.rover_s < _BLIND_S:
            self._rolled_s += min(now.rover_s - self._updated.rover_s, _BLIND_S)
        if now.rover_s != self._updated.rover_s and self._updated is not NEVER:
            self._tick_s = min(now.rover_s - self._updated.rover_s, _BLIND_S)
        self._updated, self._rolls = now, rolls

    def _track_pose(self, pose: Pose) -> None:
        """Counts a change of pose that is neither driven nor a correction. A radian counts as a metre."""
        before, self._pose = self._pose, pose
        rolled_s, self._rolled_s = self._rolled_s, 0.0
        if before is _NO_POSE or pose is _NO_POSE:
            return
        change = math.hypot(*motion_between(before, pose))
        is_relocated = math.dist(before.corrected, pose.corrected) > self._max_correction_m
        if self._rolls:  # A pose may arrive before its /clock message, so its stamp counts too.
            rolled_s = max(rolled_s, min(pose.stamp_s - before.stamp_s, _BLIND_S))
        if is_relocated or change > self._safety.jump_m + self._safety.max_speed_mps * rolled_s:
            self._jumps += 1
            self.last_jump = (before, pose)
