"""The schema of guards.yaml, and the ways in which guards can contradict the robot or each other."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated

from pydantic import ConfigDict, Field, model_validator

from curiosity_bt.common.errors import suggestion
from curiosity_bt.config.schema.fields import Number, Section, Words
from curiosity_bt.config.schema.robot import Robot
from curiosity_bt.config.schema.zones import Zone

if TYPE_CHECKING:
    from curiosity_bt.world.zones import World

_OF_NO_PART = ("drive", "capture")


class GuardRule(Section):
    model_config = ConfigDict(serialize_by_alias=True)

    keep_out: Zone | None = None
    keep_in: Zone | None = None
    signal: Words | None = None
    at_least: Number | None = None
    at_most: Number | None = None
    part: Words | None = None
    pose: Words | None = Field(None, alias="is")
    actions: Annotated[tuple[Words, ...], Field(min_length=1)] = Field(("drive",), alias="for")
    reason: Annotated[Words, Field(max_length=300)] | None = None

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "GuardRule":
        if sum(kind is not None for kind in (self.keep_out, self.keep_in, self.signal, self.part)) != 1:
            raise ValueError("must have exactly one of keep_out, keep_in, signal and part")
        if (self.signal is None) != (self.at_least is None and self.at_most is None):
            raise ValueError("a signal goes with at_least, at_most or both")
        if self.bounds[0] > self.bounds[1]:
            raise ValueError("at_least is more than at_most")
        if (self.part is None) != (self.pose is None):
            raise ValueError("a part goes with 'is', which names its pose")
        if self.zone and self.actions != ("drive",):
            raise ValueError("a zone is only for drive")
        return self

    @property
    def zone(self) -> Zone | None:
        return self.keep_out or self.keep_in

    @property
    def bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.at_least is None else self.at_least,
            math.inf if self.at_most is None else self.at_most,
        )

    @property
    def text(self) -> str:
        """What it demands, for people and models."""
        if self.zone:
            return f"Keep {'out of' if self.keep_out else 'inside'} {self.zone}"
        limits = (("at least", self.at_least), ("at most", self.at_most))
        need = self.pose or " and ".join(
            f"{words} {value:.12g}" for words, value in limits if value is not None
        )
        verbs = " or ".join(
            action if action in _OF_NO_PART else f"move the {action}" for action in self.actions
        )
        return f"To {verbs}, the {self.part or self.signal} must be {need}"


def contradictions(guards: Mapping[str, GuardRule], robot: Robot) -> Iterator[tuple[str, str]]:
    """The name of each guard that cannot be kept, and why."""
    parts = robot.part_poses
    for name, rule in guards.items():
        if rule.signal and rule.signal not in robot.signals:
            yield name, f"robot.signals has no '{rule.signal:.40}'. {suggestion(rule.signal, robot.signals)}"
        for part in filter(None, (rule.part, *(each for each in rule.actions if each not in _OF_NO_PART))):
            if part not in parts:
                more = "" if part == rule.part else " `for` also takes drive and capture."
                yield (
                    name,
                    f"this robot has no part '{part:.40}'. It has: {', '.join(parts) or 'none'}.{more}",
                )
        if rule.part and rule.pose and rule.part in parts and rule.pose not in parts[rule.part]:
            yield (
                name,
                f"the {rule.part} has no pose '{rule.pose:.40}'. {suggestion(rule.pose, parts[rule.part])}",
            )
        if rule.part in rule.actions:
            yield name, f"it would refuse every motion of the {rule.part}, even to that pose."
        if (
            rule.part == "mast"
            and {"stowed": "capture", "deployed": "drive"}.get(rule.pose or "") in rule.actions
        ):
            yield name, "the built-in interlock demands the other pose of the mast for that."
    for (first, one), (name, other) in itertools.combinations(guards.items(), 2):
        has_no_value = max(one.bounds[0], other.bounds[0]) > min(one.bounds[1], other.bounds[1])
        is_alike = (one.signal, one.part) == (other.signal, other.part) and {*one.actions} & {*other.actions}
        if is_alike and (has_no_value or one.pose != other.pose):
            yield name, f"it can never hold together with the guard '{first}'."
    if (world := world_of(guards, robot)) and (names := world.conflict()):
        others = "".join(f" and the guard '{each}'" for each in names[:-1])
        size = f"which reaches {robot.base.radius_m:g} m from its centre (robot.base.radius_m)"
        yield names[-1], f"it{others} {'leave' if others else 'leaves'} no place for the rover, {size}."


def world_of(guards: Mapping[str, GuardRule], robot: Robot) -> "World | None":
    """The geometry of the zones, for this robot's footprint. None if there are no zones."""
    if not any(rule.zone for rule in guards.values()):
        return None
    from curiosity_bt.world import zones  # Only zones need shapely, which is slow to import.

    def shape(zone: Zone, *, keeps_in: bool) -> zones.Zone:
        if zone.polygon is not None:
            return zones.Polygon(zone.polygon, keeps_in=keeps_in, footprint_m=robot.base.radius_m)
        centre = (zone.x_m or 0.0, zone.y_m or 0.0)
        return zones.Circle(centre, zone.radius_m or 0.0, keeps_in=keeps_in, footprint_m=robot.base.radius_m)

    return zones.World(
        {name: shape(rule.zone, keeps_in=not rule.keep_out) for name, rule in guards.items() if rule.zone}
    )
