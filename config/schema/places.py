"""The schema of places.yaml."""

import math
from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import Field

from curiosity_bt.config.schema.fields import Number, Section, Words
from curiosity_bt.config.schema.guards import GuardRule, world_of
from curiosity_bt.config.schema.robot import Robot
from curiosity_bt.config.schema.zones import Coordinate
from curiosity_bt.world.places import NameTakenError, Place, Places

PlaceName = Annotated[Words, Field(max_length=60)]


class DeclaredPlace(Section):
    x_m: Coordinate
    y_m: Coordinate
    heading_deg: Annotated[Number, Field(ge=-360, le=360)] | None = None
    aliases: Annotated[tuple[PlaceName, ...], Field(max_length=20)] = ()
    description: Annotated[str, Field(max_length=300)] = ""


DeclaredPlaces = Annotated[dict[PlaceName, DeclaredPlace], Field(max_length=500)]


def misplaced(
    places: Mapping[str, DeclaredPlace], guards: Mapping[str, GuardRule], robot: Robot
) -> Iterator[tuple[str, str]]:
    """The name of each place that cannot be used, and why."""
    try:
        Places({name: Place(**vars(each)) for name, each in places.items()})
    except NameTakenError as error:
        yield error.place, f"{error}."
    world = world_of(guards, robot) if places else None
    for guard, zone in world.zones.items() if world else ():
        for name, place in places.items():
            if (clearance_m := zone.clearance_m(place.x_m, place.y_m)) < 0:
                yield (
                    name,
                    f"the guard '{guard}' forbids the rover to stand there: it would be "
                    f"{math.ceil(-100 * clearance_m) / 100:g} m over the edge. "
                    f"The rover reaches {robot.base.radius_m:g} m from its centre (robot.base.radius_m).",
                )
