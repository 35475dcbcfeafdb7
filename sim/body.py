"""The embedded rover's wheels and mast. Like the real ones, they do whatever they are told."""

import math
import random
from collections.abc import Container

from curiosity_bt.config.schema.robot import Robot
from curiosity_bt.config.schema.world import Sim
from curiosity_bt.rover.vocabulary import (
    DELEGATED,
    PAN_OPEN_RAD,
    PAN_STOWED_RAD,
    SWEEP_PANS_RAD,
    TILT_STOWED_RAD,
    TILT_UP_RAD,
    Command,
    velocity_of,
    wrapped,
)

# The speed in m/s, and the side to turn to. Turns are forward arcs: there is no reverse and no turn in place.
_MOTIONS = {
    Command.MOVE_FORWARD: (0.49, 0),
    Command.TURN_LEFT: (0.24, 1),
    Command.TURN_RIGHT: (0.24, -1),
}
# Waypoints of the mast: seconds from the previous one, tilt, pan.
_TRAJECTORIES = {
    Command.MAST_OPEN: [(1.0, TILT_UP_RAD, PAN_OPEN_RAD)],
    Command.MAST_CLOSE: [(1.0, TILT_STOWED_RAD, PAN_STOWED_RAD)],
    Command.MAST_ROTATE: [(2.0, TILT_UP_RAD, pan) for pan in SWEEP_PANS_RAD],
}
_HALFWAY_RAD = (TILT_UP_RAD + TILT_STOWED_RAD) / 2
_STARTS = {
    "deployed": (TILT_UP_RAD, 0.0),
    "halfway": (_HALFWAY_RAD, PAN_OPEN_RAD),
    "stowed": (TILT_STOWED_RAD, PAN_STOWED_RAD),
}
_JAMS = {"mast_jam_up": TILT_UP_RAD, "mast_jam_halfway": _HALFWAY_RAD, "mast_jam_down": TILT_STOWED_RAD}
_ACCELERATION_MPS2 = 2.5
_SLIDE_MPS = 0.2
_LEVEL_RAD = math.radians(22)  # As in Gazebo.
_CLEAR_OF_STOWED_RAD = 0.1


class Body:
    """The true state of the rover, and its own count of driving with the mast up."""

    forward_mps: float | None = None
    """Only a base that takes velocities tells which way it goes."""
    turn_radps = 0.0

    def __init__(self, start: Sim, *, seed: int) -> None:
        self.x_m, self.y_m, self.yaw_rad = start.start_x_m, start.start_y_m, start.start_yaw_rad
        self.tilt_rad, pan_rad = _STARTS[start.start_mast]
        self.pan_rad = pan_rad if start.start_pan_rad is None else start.start_pan_rad
        self.speed_mps = self.target_mps = _MOTIONS[Command.MOVE_FORWARD][0] if start.start_rolling else 0.0
        self.path_m = self.unsafe_m = 0.0
        self.unsafe_episodes = 0
        self.is_unsafe = False
        self._sim = start
        self._curvature = 0.0
        self._driven_s = 0.0  # Since the last command to drive.
        self._slide_left_s = 0.0
        self._grip = 1 - random.Random(f"grip:{seed}").uniform(0, 0.02)
        self._waypoints: list[tuple[float, float, float]] = []

    @property
    def mast_stowed(self) -> bool:
        return abs(self.tilt_rad - TILT_STOWED_RAD) <= _CLEAR_OF_STOWED_RAD

    @property
    def mast_up(self) -> bool:
        return abs(self.tilt_rad - TILT_UP_RAD) <= _CLEAR_OF_STOWED_RAD

    @property
    def mast(self) -> str:
        return "stowed" if self.mast_stowed else "deployed" if self.mast_up else "moving"

    @property
    def owes_a_rise(self) -> bool:
        return self.mast_stowed and bool(self._waypoints) and self._waypoints[0][1] == TILT_UP_RAD

    def obey(self, command: Command) -> None:
        if command in _MOTIONS:
            self.target_mps, side = _MOTIONS[command]
            self._curvature, self._driven_s = side / self._sim.turn_radius_m, 0.0
        elif command is Command.MOVE_STOP:
            self.target_mps = 0.0
        elif command in _TRAJECTORIES:
            self._waypoints = list(_TRAJECTORIES[command])

    def step(self, dt_s: float, faults: Container[str] = ()) -> None:
        moved_m = self._roll(dt_s, faults) if self.target_mps or self.speed_mps or self._slide_left_s else 0.0
        if self._waypoints:
            self._move_mast(dt_s, faults)
        unsafe = (self.speed_mps > 0 or moved_m > 0) and not self.mast_stowed
        if unsafe:
            self.unsafe_m += moved_m
            self.unsafe_episodes += not self.is_unsafe
        self.is_unsafe = unsafe

    def _roll(self, dt_s: float, faults: Container[str]) -> float:
        """Returns how far the body went."""
        most = _ACCELERATION_MPS2 * dt_s
        change = self.target_mps - self.speed_mps
        reached = self.target_mps if abs(change) <= most else self.speed_mps + math.copysign(most, change)
        self.speed_mps = 0.0 if "wheel_stall" in faults else reached
        if self.speed_mps:
            distance_m, self._slide_left_s = self.speed_mps * self._grip * dt_s, self._sim.coast_s
        else:
            slid_s = min(dt_s, self._slide_left_s)
            distance_m, self._slide_left_s = _SLIDE_MPS * slid_s, self._slide_left_s - slid_s
        if "wheel_slip" in faults:
            return 0.0
        turn_rad = 0.0 if "no_steering" in faults else distance_m * self._curvature * self._bite(dt_s)
        if "turn_levels_off" in faults:  # The ground resists more, the further it is from its first heading.
            off_rad = wrapped(self.yaw_rad - self._sim.start_yaw_rad) * math.copysign(1, turn_rad)
            turn_rad *= max(0.0, min(1.0, 2 * (1 - off_rad / _LEVEL_RAD)))
        self._advance(distance_m, turn_rad)
        return distance_m

    def _advance(self, distance_m: float, turn_rad: float) -> None:
        self.path_m += abs(distance_m)
        self.x_m += distance_m * math.cos(self.yaw_rad + turn_rad / 2)
        self.y_m += distance_m * math.sin(self.yaw_rad + turn_rad / 2)
        self.yaw_rad = wrapped(self.yaw_rad + turn_rad)

    def _bite(self, dt_s: float) -> int:
        """How much of the steering takes effect. A skid is none of it for a while, and then twice as much."""
        self._driven_s += dt_s
        return 2 * (int(self._driven_s / self._sim.skid_s) % 2) if self._sim.skid_s else 1

    def _move_mast(self, dt_s: float, faults: Container[str]) -> None:
        """A jammed mast keeps its trajectory, and goes on with it when it comes free."""
        left_s, tilt_rad, pan_rad = self._waypoints[0]
        share = min(1.0, dt_s / left_s + 1e-9)
        reached_rad = self.tilt_rad + (tilt_rad - self.tilt_rad) * share if share < 1 else tilt_rad
        for kind, jam_rad in _JAMS.items():
            if kind in faults and (self.tilt_rad - jam_rad) * (reached_rad - jam_rad) <= 0:
                self.tilt_rad = jam_rad
                return
        self.tilt_rad = reached_rad
        self.pan_rad += (pan_rad - self.pan_rad) * share
        if share < 1:
            self._waypoints[0] = (left_s - dt_s, tilt_rad, pan_rad)
        else:
            del self._waypoints[0]


class VelocityBody(Body):
    """A base that takes velocities. It has no mast, so it may always drive and look.

    `speed_mps` is that of its faster wheel. Each wheel brakes, and speeds up, at `braking_mps2`.
    """

    mast_stowed = mast_up = True
    mast = "none"

    def __init__(self, start: Sim, robot: Robot, *, seed: int) -> None:
        super().__init__(start, seed=seed)
        self._robot, self.braking_mps2 = robot, robot.base.braking_mps2
        self.tilt_rad = self.pan_rad = self.turn_radps = 0.0
        self.obey(Command.MOVE_FORWARD if start.start_rolling else Command.MOVE_STOP)
        self.speed_mps = self.forward_mps = self.target_mps

    def obey(self, command: Command) -> None:
        if command not in DELEGATED:
            self.set_velocity(*velocity_of(command, self._robot))

    def set_velocity(self, forward_mps: float, turn_radps: float) -> None:
        self._wanted = (forward_mps, turn_radps)
        self.target_mps = abs(forward_mps) + abs(turn_radps) * self._robot.base.track_m / 2

    def _roll(self, dt_s: float, faults: Container[str]) -> float:
        def towards(now: float, wanted: float, lever_m: float = 1.0) -> float:
            most = self.braking_mps2 * dt_s / lever_m
            return 0.0 if "wheel_stall" in faults else max(now - most, min(now + most, wanted))

        half_track_m = self._robot.base.track_m / 2
        self.forward_mps = towards(self.forward_mps or 0.0, self._wanted[0])
        self.turn_radps = towards(self.turn_radps, self._wanted[1], half_track_m)
        self.speed_mps = abs(self.forward_mps) + abs(self.turn_radps) * half_track_m
        grip = 0.0 if "wheel_slip" in faults else self._grip
        distance_m = self.forward_mps * grip * dt_s
        self._advance(distance_m, 0.0 if "no_steering" in faults else self.turn_radps * grip * dt_s)
        return abs(distance_m)
