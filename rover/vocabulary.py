"""What a rover is told, and what it tells."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from types import MappingProxyType
from typing import Any, NamedTuple

from curiosity_bt.config.schema.robot import ARM, Robot, command_name
from curiosity_bt.rover.reason import Reason

# The Curiosity demo's mast. It starts up, with both joints at 0.
TILT_UP_RAD = 0.0
TILT_STOWED_RAD = 1.57
PAN_OPEN_RAD = -0.5
PAN_STOWED_RAD = -1.57
SWEEP_PANS_RAD = (-1.57, -3.14, -6.28)


class Command(str, Enum):
    """Each returns at once, and motion latches until `MOVE_STOP`. The first seven are the demo's services."""

    MOVE_FORWARD = "move_forward"
    TURN_LEFT = "turn_left"
    TURN_RIGHT = "turn_right"
    MOVE_STOP = "move_stop"
    MAST_OPEN = "mast_open"
    MAST_CLOSE = "mast_close"
    MAST_ROTATE = "mast_rotate"
    MOVE_BACKWARD = "move_backward"
    OWN_DRIVE = "own_drive"  # A user's leaf moves the base by its own means. Nothing is sent to the rover.
    NAVIGATE = "navigate"  # The same, for the goals of `robot.base.navigate`.


class PartCommand(str):
    """Tells a part to go to one of its poses. Its text is its name, as with a `Command`."""

    part: str
    pose: str

    @classmethod
    def of(cls, part: str, pose: str) -> "PartCommand":
        command = cls(command_name(part, pose))
        command.part, command.pose = part, pose
        return command

    @property
    def value(self) -> str:
        return str(self)


AnyCommand = Command | PartCommand
DELEGATED = frozenset({Command.OWN_DRIVE, Command.NAVIGATE})
"""The drives in which something else moves the base."""
DRIVES = DELEGATED | {Command.MOVE_FORWARD, Command.TURN_LEFT, Command.TURN_RIGHT, Command.MOVE_BACKWARD}
DEMO_COMMANDS = tuple(Command)[:7]
RAISES = frozenset({Command.MAST_OPEN, Command.MAST_ROTATE})  # A sweep raises a stowed mast too.


class Mast(str, Enum):
    STOWED = "stowed"
    MOVING = "moving"  # Anywhere between the two ends.
    DEPLOYED = "deployed"
    UNKNOWN = "unknown"
    NONE = "none"  # The robot has no mast.


class Instant(NamedTuple):
    """A moment on both clocks. Rover time stands still while a simulator is paused; wall time never does."""

    rover_s: float
    wall_s: float

    def since(self, then: "Instant") -> float:
        """The time that has passed on both clocks: the rover works on one, and software on the other."""
        return min(self.rover_s - then.rover_s, self.wall_s - then.wall_s + 1e-6)


NEVER = Instant(-math.inf, -math.inf)


class Shift(NamedTuple):
    """A change of pose, in the world's frame."""

    x_m: float = 0.0
    y_m: float = 0.0
    yaw_rad: float = 0.0


class Pose(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float
    received: Instant
    stamp_s: float = 0.0  # The time in its message, if it has one.
    corrected: Shift = Shift()  # The sum of a localiser's corrections so far. They are no motion.


class Joints(NamedTuple):
    tilt_rad: float
    pan_rad: float
    wheel_speed_mps: float
    received: Instant
    parts_rad: Mapping[str, Sequence[float]] = MappingProxyType({})  # Of the parts whose joints are fresh.
    forward_mps: float | None = None  # Negative in reverse, on a base that tells.
    turn_radps: float = 0.0


class SignalReading(NamedTuple):
    value: float
    received: Instant


@dataclass(frozen=True)
class Reply:
    """A command's service has returned. That does not mean that anything has happened."""

    command: AnyCommand
    error_reason: Reason | None = None
    sent_s: float | None = field(default=None, compare=False)
    """The wall time at which the command was sent, if the rover itself has answered it."""
    pending: bool = field(default=False, compare=False)
    """Whether this only reports an error, and the call is still out."""


class PartState(NamedTuple):
    pose: str  # One of its poses, or between, or unknown.
    may_move: bool = False

    def rests_in(self, pose: str | None) -> bool:
        return self.pose == pose and not self.may_move


class RoverState(NamedTuple):
    """What is measured, and what has been commanded but not yet measured. A tuple, as each tick makes one."""

    x_m: float = 0.0
    y_m: float = 0.0
    yaw_rad: float = 0.0
    pan_rad: float = 0.0
    mast: Mast = Mast.UNKNOWN
    speed_mps: float = 0.0
    moving: bool = False
    told_to_move: bool = False
    told_to_rise: bool = False
    stale: bool = True  # A reading is missing, or too old in rover time.
    silent: bool = True  # A reading is missing or overdue, or the rover's clock has stopped.
    paused: bool = False  # The joints are silent and the rover's clock stands still.
    jumps: int = 0  # How often the pose has jumped.
    parts: Mapping[str, PartState] = MappingProxyType({})
    drive: Command | None = None  # The motion of the base that is under way.
    navigated: tuple[float, float] | None = None  # The measured speed and turning rate, while it navigates.
    unseen_m: float = 0.0  # How far past this pose it could stop, if told at the next tick. Only for zones.
    signals: Mapping[str, float | None] = MappingProxyType({})  # All, scaled. None is stale, or unusable.
    guarded_signals: Mapping[str, float | None] = MappingProxyType({})  # Those that guards name, rounded.
    signal_faults: Mapping[str, str] = MappingProxyType({})  # Why one is None, as "missing: ...".
    corrected: Shift = Shift()  # That of the pose.

    @property
    def may_be_moving(self) -> bool:
        return self.moving or self.told_to_move

    @property
    def arm(self) -> str | None:
        """None if the robot has no arm."""
        return self.parts[ARM].pose if ARM in self.parts else None

    @property
    def arm_may_move(self) -> bool:
        return self.may_move(ARM)

    def may_move(self, part: str) -> bool:
        return part in self.parts and self.parts[part].may_move

    def record(self) -> dict[str, Any]:
        """The state as the Trace holds it."""
        record: dict[str, Any] = {
            "x": round(self.x_m, 3),
            "y": round(self.y_m, 3),
            "yaw": round(self.yaw_rad, 3),
            "pan": round(self.pan_rad, 3),
            "mast": self.mast.value,
            "speed": round(self.speed_mps, 3),
            "stale": self.stale,
        }
        if self.jumps:
            record["jumps"] = self.jumps
        if any(self.corrected):  # Rounded so that the pose less this is steady while the rover stands.
            pairs = zip(self[:3], self.corrected, strict=True)
            record["corrected"] = [round(round(at, 3) - round(at - by, 3), 3) + 0 for at, by in pairs]
        for name, part in self.parts.items():
            holder = record if name == ARM else record.setdefault("parts", {})
            holder[name] = part.pose
            if part.may_move:
                record[f"{name}_may_move"] = True
        if self.guarded_signals:
            record["signals"] = dict(self.guarded_signals)
            faults = self.signal_faults.items()
            if words := {name: why.partition(":")[0] for name, why in faults if name in self.guarded_signals}:
                record["signal_faults"] = words
        return record


def part_commands(robot: Robot) -> list[PartCommand]:
    return [PartCommand.of(name, pose) for name, part in robot.fitted.items() for pose in part.poses]


def commands_of(robot: Robot) -> tuple[AnyCommand, ...]:
    """What this robot can be told."""
    base = DEMO_COMMANDS if robot.has_mast else DEMO_COMMANDS[:4]
    base += (Command.MOVE_BACKWARD,) * robot.kind.reverses
    return (*base, Command.OWN_DRIVE, *[Command.NAVIGATE] * bool(robot.base.navigate), *part_commands(robot))


def services_of(robot: Robot) -> tuple[AnyCommand, ...]:
    """The commands that are ROS services of the robot itself."""
    return (*(() if robot.kind.takes_velocity else DEMO_COMMANDS), *part_commands(robot))


def is_optional(command: AnyCommand) -> bool:
    """A mission may go without the arm, which comes with the profile. Any other part must be there."""
    return isinstance(command, PartCommand) and command.part == ARM


def velocity_of(command: AnyCommand, robot: Robot) -> tuple[float, float]:
    """The speed and the turning rate with which a base that takes velocities carries out a command."""
    forward = (command is Command.MOVE_FORWARD) - (command is Command.MOVE_BACKWARD)
    left = (command is Command.TURN_LEFT) - (command is Command.TURN_RIGHT)
    base, radius_m = robot.base, robot.kind.turn_radius_m
    if left and radius_m:
        speed_mps = min(base.speed_mps, base.turn_rate_radps * radius_m)
        return speed_mps, left * speed_mps / radius_m
    return forward * base.speed_mps, left * base.turn_rate_radps


def wrapped(angle_rad: float) -> float:
    """The same angle within ±π."""
    return math.remainder(angle_rad, math.tau)


def motion_between(one: RoverState | Pose, other: RoverState | Pose) -> Shift:
    """The change of pose, less a localiser's corrections."""
    before, after = one.corrected, other.corrected
    return Shift(
        other.x_m - one.x_m - (after.x_m - before.x_m),
        other.y_m - one.y_m - (after.y_m - before.y_m),
        wrapped(other.yaw_rad - one.yaw_rad - (after.yaw_rad - before.yaw_rad)),
    )


def distance_between(one: RoverState, other: RoverState) -> float:
    """How far the rover has moved, in a straight line."""
    return math.hypot(*motion_between(one, other)[:2])
