"""The schema of the robot: its profile, base, parts and signals."""

import itertools
import keyword
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from curiosity_bt.config.schema.bases import KINDS, BaseKind
from curiosity_bt.config.schema.fields import NonNegative, Number, Positive, Section, Words
from curiosity_bt.config.schema.topics import Name, Namespace

ARM = "arm"
ARM_COMMANDS = {"open": "open_arm", "stowed": "close_arm"}
"""Curiosity's arm is a part whose commands and subtrees have the demo's names."""
NO_POSES = ("between", "unknown", "moving")
"""What is said of a part that is in none of its poses."""
_TAKEN = (
    "mast drive capture status x_m y_m heading_deg score elapsed_s travelled_m turned_deg at inside heading "
    "travelled turned lasts visited pictures visits never sometime ends before after move_forward "
    "move_backward turn_left turn_right move_stop mast_open mast_close mast_rotate own_drive navigate"
)
"""A part's name stands in guards, conditions and checks, beside these."""


class Base(Section):
    speed_mps: Annotated[Number, Field(ge=0.05)]
    turn_rate_radps: Annotated[Number, Field(ge=0.1)]
    track_m: Positive
    radius_m: Annotated[Number, Field(ge=0, le=100)]
    braking_mps2: Annotated[Number, Field(ge=0.01)]
    stamped: bool
    navigate: Name | None


def _word(name: str) -> str:
    if not re.fullmatch(r"[a-z](_?[a-z0-9]){0,30}", name):
        raise ValueError("must be a short name of small letters, digits and underscores, such as left_hand")
    return name


_Word = Annotated[str, AfterValidator(_word)]


class Part(Section):
    enabled: bool = True
    joints: Annotated[tuple[Words, ...], Field(min_length=1)]
    poses: Annotated[dict[_Word, tuple[Number, ...]], Field(min_length=2, max_length=20)]
    commands: dict[_Word, Name]
    tolerance_rad: Annotated[Positive, Field(le=0.5)] = 0.1
    timeout_s: Positive = 10.0
    start: Words | None = None

    @model_validator(mode="after")
    def _poses_suit_the_joints(self) -> "Part":
        if len(set(self.joints)) < len(self.joints):
            raise ValueError("a joint is named twice")
        if any(len(angles) != len(self.joints) for angles in self.poses.values()):
            raise ValueError("each pose needs one angle for each joint")
        if self.commands.keys() != self.poses.keys() or len({*self.commands.values()}) < len(self.poses):
            raise ValueError(f"commands must give each pose a service of its own: {', '.join(self.poses)}")
        if self.poses.keys() & {*NO_POSES}:
            raise ValueError(f"no pose may be named {' or '.join(NO_POSES)}")
        if self.start not in (None, "between", *self.poses):
            raise ValueError(f"start must be between, or a pose: {', '.join(self.poses)}")
        for one, other in itertools.combinations(self.poses.values(), 2):
            if is_near(one, other, 2 * self.tolerance_rad):
                raise ValueError("the poses are too alike to tell apart. Lower tolerance_rad")
        return self

    def pose_at(self, angles_rad: Sequence[float]) -> str:
        near = (name for name, pose in self.poses.items() if is_near(angles_rad, pose, self.tolerance_rad))
        return next(near, "between")


def is_near(angles_rad: Sequence[float], others_rad: Sequence[float], within_rad: float) -> bool:
    return all(abs(one - other) <= within_rad for one, other in zip(angles_rad, others_rad, strict=True))


def command_name(part: str, pose: str) -> str:
    """As the Trace and the adapter's services have it."""
    return (part == ARM and ARM_COMMANDS.get(pose)) or f"set_{part}_{pose}"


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


def _profile(name: str) -> str:
    if name not in KINDS:
        raise ValueError(f"must be {' or '.join(map(repr, KINDS))}")
    return name


class Robot(Section):
    profile: Annotated[str, AfterValidator(_profile)]
    namespace: Namespace
    max_correction_m: NonNegative
    mast_yaw_rad: Number
    base: Base
    parts: Annotated[dict[_Word, Part], Field(max_length=20)]
    signals: dict[str, Signal]

    @model_validator(mode="before")
    @classmethod
    def _has_the_radius_of_its_profile(cls, values: Any) -> Any:
        base = values.get("base") if isinstance(values, dict) else None
        if not isinstance(base, dict) or base.get("radius_m") is not None:
            return values
        kind = KINDS.get(str(values.get("profile")))
        return {**values, "base": {**base, "radius_m": kind.footprint_m if kind else 0.0}}

    @property
    def kind(self) -> BaseKind:
        return KINDS[self.profile]

    @property
    def has_mast(self) -> bool:
        return self.kind.has_mast

    @property
    def fitted(self) -> dict[str, Part]:
        """The parts that are enabled."""
        return {name: part for name, part in self.parts.items() if part.enabled}

    @property
    def part_poses(self) -> dict[str, tuple[str, ...]]:
        """The mast and the parts that it has, and their named poses."""
        mast = {"mast": ("stowed", "deployed")} if self.has_mast else {}
        return {**mast, **{name: tuple(part.poses) for name, part in self.fitted.items()}}

    def clashes(self) -> Iterator[tuple[str, str]]:
        """Each part that could be taken for something else, and why."""
        seen: set[str] = set()
        for name, part in self.fitted.items():
            if name in _TAKEN.split() or name in self.signals or keyword.iskeyword(name):
                yield name, "that name already means something in guards, checks or plans. Choose another."
            if name == ARM and part.poses.keys() != ARM_COMMANDS.keys():
                yield name, "the arm's poses are open and stowed. For others, give the part another name."
            own = {*part.joints, *part.commands.values(), *(command_name(name, each) for each in part.poses)}
            if shared := own & seen:
                yield name, f"another part has {min(shared)} too."
            seen |= own

    def bearing_rad(self, yaw_rad: float, pan_rad: float) -> float:
        """Where the camera points, in the world's frame."""
        return yaw_rad + self.mast_yaw_rad + pan_rad
