"""The schema of places.yaml."""

from typing import Annotated

from pydantic import Field

from curiosity_bt.config.schema.fields import Number, Section, Words
from curiosity_bt.config.schema.zones import Coordinate

PlaceName = Annotated[Words, Field(max_length=60)]


class DeclaredPlace(Section):
    x_m: Coordinate
    y_m: Coordinate
    heading_deg: Annotated[Number, Field(ge=-360, le=360)] | None = None
    aliases: Annotated[tuple[PlaceName, ...], Field(max_length=20)] = ()
    description: Annotated[str, Field(max_length=300)] = ""


DeclaredPlaces = Annotated[dict[PlaceName, DeclaredPlace], Field(max_length=500)]
