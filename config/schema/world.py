"""The schema of the simulated world: its light, the embedded rover's start, faults and scenarios."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from curiosity_bt.config.schema.fields import Count, Fraction, NonNegative, Number, Positive, Section, Words
from curiosity_bt.config.schema.zones import Coordinate

FaultKind = Literal[
    "mast_jam_up",
    "mast_jam_down",
    "mast_jam_halfway",
    "wheel_stall",
    "camera_dropout",
    "camera_frozen",
    "camera_corrupt",
    "stale_pose",
    "stale_joints",
    "lost_command",
    "slow_service",
    "paused_clock",
    "clock_rate",
    "pose_jump",
    "wheel_slip",
    "no_steering",
    "arm_jam",
    "stale_signal",
]
COMMAND_FAULTS = ("lost_command", "slow_service")
ClockRate = Annotated[Number, Field(ge=0.01, le=10)]
CommandName = Literal[
    "move_forward",
    "turn_left",
    "turn_right",
    "move_stop",
    "mast_open",
    "mast_close",
    "mast_rotate",
    "move_backward",
    "open_arm",
    "close_arm",
]


def part_of(kind: str, command: str | None) -> str | None:
    """The part that a fault is about, if any."""
    return next((part for part in ("mast", "arm") if part in (command or kind).split("_")), None)


class Patch(Section):
    """A round patch of light. It has its `peak` within the radius, and fades to 0 over `fade_m` beyond."""

    x_m: Coordinate
    y_m: Coordinate
    radius_m: Annotated[NonNegative, Field(le=1e6)]
    fade_m: Annotated[Positive, Field(le=1e6)] = 5.0
    peak: Fraction = 1.0


class LightModel(Section):
    x_min: Number
    x_good: Number
    x_fade: Number | None
    x_dark: Number | None
    bearing_deg: Number
    directionality: Fraction
    peak: Fraction
    patches: Annotated[tuple[Patch, ...], Field(max_length=100)] = ()

    @model_validator(mode="after")
    def _edges_are_in_order(self) -> "LightModel":
        if self.x_good == self.x_min:
            raise ValueError("x_good must differ from x_min")
        if (self.x_fade is None) != (self.x_dark is None):
            raise ValueError("x_fade and x_dark must be set together")
        if self.x_fade is not None and self.x_dark is not None:
            way = self.x_good - self.x_min
            if (self.x_fade - self.x_good) * way < 0 or (self.x_dark - self.x_fade) * way <= 0:
                raise ValueError("x_min, x_good, x_fade and x_dark must lie in that order")
        return self


class Fault(Section):
    """Something that goes wrong from `at_s` after the mission starts, for `duration_s` or for good."""

    kind: Literal[FaultKind, "turn_levels_off"]  # Random faults are drawn from the first.
    at_s: NonNegative = 0.0
    duration_s: Positive | None = None
    command: CommandName | None = None  # The one that is lost or slow; None is any.
    count: Count | None = None  # How many commands are lost or slow; None is all.
    delay_s: Positive = 1.5
    factor: ClockRate = 0.1  # The speed of the clock, in place of sim.clock_rate.
    by_m: Annotated[Number, Field(ge=-1e6, le=1e6)] = -5.0  # How far the pose jumps along X.

    @property
    def label(self) -> str:
        return f"{self.kind} ({self.command})" if self.command else self.kind

    @model_validator(mode="after")
    def _fields_suit_the_kind(self) -> "Fault":
        if self.kind == "paused_clock" and self.duration_s is None:
            raise ValueError("a paused_clock needs a duration_s")
        if self.kind not in COMMAND_FAULTS and (self.command or self.count):
            raise ValueError("only lost_command and slow_service take a command or a count")
        return self


class Sim(Section):
    start_x_m: Number
    start_y_m: Number
    start_yaw_rad: Number
    start_mast: Literal["deployed", "stowed", "halfway"]
    start_pan_rad: Number | None
    start_arm: Literal["open", "stowed", "between"]
    start_rolling: bool
    faults: tuple[Fault, ...]
    clock_rate: ClockRate
    turn_radius_m: Annotated[Number, Field(ge=1)]
    skid_s: NonNegative
    coast_s: Annotated[NonNegative, Field(le=2)]


class Scenario(Section):
    name: str | None
    description: str
    goal: Words | None
    require: tuple[Words, ...]
    expect: Literal["success", "gave_up", "safe"]
    vary: dict[str, tuple[Number, Number]]
    random_faults: tuple[Count, Count] | None
    # A campaign tries a planner's own checks on these. No planner is shown them.
    right_plans: Annotated[tuple[Words, ...], Field(max_length=20)] = ()
    wrong_plans: Annotated[tuple[Words, ...], Field(max_length=20)] = ()

    @model_validator(mode="after")
    def _counts_are_in_order(self) -> "Scenario":
        if self.random_faults and not self.random_faults[0] <= self.random_faults[1] <= 20:
            raise ValueError("random_faults is [least, most], with 20 at most")
        return self
