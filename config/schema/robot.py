"""The schema of the robot: its profile, base, arm and signals."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from curiosity_bt.config.schema.fields import NonNegative, Number, Positive, Section, Words
from curiosity_bt.config.schema.topics import Name, Namespace

ArmPose = Literal["open", "stowed"]
_RADII_M = {"curiosity": 1.9, "diff_drive": 0.13}
"""To the farthest corner: of a rear wheel on Curiosity, and of the body on a TurtleBot 3 Burger."""


class Base(Section):
    speed_mps: Annotated[Number, Field(ge=0.05)]
    turn_rate_radps: Annotated[Number, Field(ge=0.1)]
    track_m: Positive
    radius_m: Annotated[Number, Field(ge=0, le=100)]
    braking_mps2: Annotated[Number, Field(ge=0.01)]
    stamped: bool


class Arm(Section):
    enabled: bool
    joints: Annotated[tuple[Words, ...], Field(min_length=1)]
    poses: dict[ArmPose, tuple[Number, ...]]
    commands: dict[ArmPose, Name]
    tolerance_rad: Annotated[Positive, Field(le=0.5)]
    timeout_s: Positive

    @model_validator(mode="after")
    def _poses_suit_the_joints(self) -> "Arm":
        if len(set(self.joints)) < len(self.joints):
            raise ValueError("a joint is named twice")
        if any(len(angles) != len(self.joints) for angles in self.poses.values()):
            raise ValueError("each pose needs one angle for each joint")
        if all(
            abs(one - other) <= 2 * self.tolerance_rad
            for one, other in zip(*self.poses.values(), strict=True)
        ):
            raise ValueError("the poses are too alike to tell apart")
        return self


class Parts(Section):
    arm: Arm


class Signal(Section):
    topic: Name
    type: Annotated[str, Field(pattern=r"^\w+/msg/\w+$")] = "std_msgs/msg/Float64"
    field: Annotated[str, Field(pattern=r"^[a-z]\w*(\.[a-z]\w*)*$")] = "data"
    scale: Number = 1.0
    max_age_s: Positive = 3.0
    start: Number = 0.0
    per_m: Number = 0.0
    per_s: Number = 0.0

    @model_validator(mode="after")
    def _keeps_its_reading(self) -> "Signal":
        if self.scale == 0:
            raise ValueError("a scale of 0 would make every reading 0")
        return self

    @property
    def is_fraction(self) -> bool:
        """Whether its message defines it to run from 0 to 1."""
        return self.field == "percentage" and self.type == "sensor_msgs/msg/BatteryState"


class Robot(Section):
    profile: Literal["curiosity", "diff_drive"]
    namespace: Namespace
    max_correction_m: NonNegative
    mast_yaw_rad: Number
    base: Base
    parts: Parts
    signals: dict[str, Signal]

    @model_validator(mode="before")
    @classmethod
    def _has_the_radius_of_its_profile(cls, values: Any) -> Any:
        base = values.get("base") if isinstance(values, dict) else None
        if not isinstance(base, dict) or base.get("radius_m") is not None:
            return values
        return {**values, "base": {**base, "radius_m": _RADII_M.get(str(values.get("profile")), 0.0)}}

    @property
    def is_differential(self) -> bool:
        """Whether it takes velocities, turns in place and has reverse."""
        return self.profile == "diff_drive"

    @property
    def has_mast(self) -> bool:
        return self.profile == "curiosity"

    @property
    def arm(self) -> Arm | None:
        return self.parts.arm if self.parts.arm.enabled else None

    @property
    def part_poses(self) -> dict[str, tuple[str, str]]:
        """The parts that it has, and their named poses."""
        mast = {"mast": ("stowed", "deployed")} if self.has_mast else {}
        return {**mast, **({"arm": ("stowed", "open")} if self.arm else {})}

    def bearing_rad(self, yaw_rad: float, pan_rad: float) -> float:
        """Where the camera points, in the world's frame."""
        return yaw_rad + self.mast_yaw_rad + pan_rad
