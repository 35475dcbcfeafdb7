"""What a rover is told, and what it tells."""

import math
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from curiosity_bt.rover.reason import Reason

# The Curiosity demo's mast. It starts up, with both joints at 0.
TILT_UP_RAD = 0.0
TILT_STOWED_RAD = 1.57
PAN_OPEN_RAD = -0.5
PAN_STOWED_RAD = -1.57
SWEEP_PANS_RAD = (-1.57, -3.14, -6.28)
TURN_RADIUS_M = 3.7  # From the steering's geometry. It prices a turn, which may skid much wider.


class Command(str, Enum):
    """The demo's seven services. Each returns at once, and motion latches until `MOVE_STOP`."""

    MOVE_FORWARD = "move_forward"
    TURN_LEFT = "turn_left"
    TURN_RIGHT = "turn_right"
    MOVE_STOP = "move_stop"
    MAST_OPEN = "mast_open"
    MAST_CLOSE = "mast_close"
    MAST_ROTATE = "mast_rotate"


DRIVES = frozenset({Command.MOVE_FORWARD, Command.TURN_LEFT, Command.TURN_RIGHT})
RAISES = frozenset({Command.MAST_OPEN, Command.MAST_ROTATE})  # A sweep raises a stowed mast too.


class Mast(str, Enum):
    STOWED = "stowed"
    MOVING = "moving"  # Anywhere between the two ends.
    DEPLOYED = "deployed"
    UNKNOWN = "unknown"


class Instant(NamedTuple):
    """A moment on both clocks. Rover time stands still while a simulator is paused; wall time never does."""

    rover_s: float
    wall_s: float

    def since(self, then: "Instant") -> float:
        """The time that has passed on both clocks: the rover works on one, and software on the other."""
        return min(self.rover_s - then.rover_s, self.wall_s - then.wall_s + 1e-6)


NEVER = Instant(-math.inf, -math.inf)


class Pose(NamedTuple):
    x_m: float
    y_m: float
    yaw_rad: float
    received: Instant
    stamp_s: float = 0.0  # The time in its message, if it has one.


class Joints(NamedTuple):
    tilt_rad: float
    pan_rad: float
    wheel_speed_mps: float
    received: Instant


@dataclass(frozen=True)
class Reply:
    """A command's service has returned. That does not mean that anything has happened."""

    command: Command
    error_reason: Reason | None = None
    sent_s: float | None = field(default=None, compare=False)
    """The wall time at which the command was sent, if the rover itself has answered it."""
    pending: bool = field(default=False, compare=False)
    """Whether this only reports an error, and the call is still out."""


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

    @property
    def may_be_moving(self) -> bool:
        return self.moving or self.told_to_move

    def record(self) -> dict[str, Any]:
        """The state as the Trace holds it."""
        record = {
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
        return record


def wrapped(angle_rad: float) -> float:
    """The same angle within ±π."""
    return math.remainder(angle_rad, math.tau)


def distance_between(one: RoverState, other: RoverState) -> float:
    return math.hypot(other.x_m - one.x_m, other.y_m - one.y_m)
