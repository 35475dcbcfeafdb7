"""What a run's recorded config says of its world. Any value in it may be missing or odd."""

import contextlib
import math
from typing import Any, TypeGuard

from pydantic import ValidationError

from curiosity_bt.config.schema.guards import GuardRule
from curiosity_bt.config.schema.world import LightModel
from curiosity_bt.config.schema.zones import circle
from curiosity_bt.sim.light import best_score_at, bright_radius_m, bright_zone
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Observation, Start

_FARTHEST_M = 1e9


def fraction(value: object) -> float | None:
    """The value if it is a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if 0 <= value <= 1 else None


def threshold_of(start: Start) -> float | None:
    return fraction(start.section("quality").get("score_threshold"))


def mast_yaw_of(start: Start) -> float:
    value = start.section("robot").get("mast_yaw_rad")
    return value if isinstance(value, int | float) and abs(value) <= math.tau else 0.0


def footprint_of(start: Start) -> float:
    """Its radius. It is 0 if the run recorded none."""
    base = start.section("robot").get("base")
    radius_m = base.get("radius_m") if isinstance(base, dict) else None
    return radius_m if _is_a_length(radius_m) and radius_m > 0 else 0.0


def places_in(event: Event) -> list[dict[str, Any]]:
    """The places that become known with this event. A mark moves an earlier place of its name."""
    places: dict[str, Any] = {}
    if event.kind == "START":
        start = Start.of(event)
        places = {name: {"x_m": x_m, "y_m": y_m} for name, (x_m, y_m) in start.carryover.marks.items()}
        places.update(start.section("places"))
    elif event.kind == "OBSERVE" and (mark := Observation.of(event).mark):
        places = {mark.name: mark.model_dump()}
    return [
        {"name": name, "x": place["x_m"], "y": place["y_m"]}
        for name, place in places.items()
        if isinstance(place, dict) and _is_a_length(place.get("x_m")) and _is_a_length(place.get("y_m"))
    ]


def _is_a_length(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and abs(value) <= _FARTHEST_M


def light_of(start: Start) -> dict[str, Any] | None:
    """The best score at the light model's corners, and the bright zone, with None for an open end."""
    known = {
        key: value for key, value in start.section("light_model").items() if key in LightModel.model_fields
    }
    threshold = threshold_of(start)
    try:
        light = LightModel.model_validate(known)
    except ValidationError:
        return None
    corners = sorted(x for x in (light.x_min, light.x_good, light.x_fade, light.x_dark) if x is not None)
    if start.rover == "twin" or start.section("quality").get("scorer", "position") != "position":
        return None
    if threshold is None or max(map(abs, corners)) > _FARTHEST_M:
        return None
    zone = bright_zone(light, threshold)
    return {
        "corners": [(x_m, best_score_at(light, x_m)) for x_m in corners],
        "zone": zone and [x_m if math.isfinite(x_m) else None for x_m in zone],
        "patches": [
            {
                **patch.model_dump(),
                "bright_m": (radius_m := bright_radius_m(patch, threshold)),
                "outline": circle(patch.x_m, patch.y_m, radius_m) if radius_m else None,
            }
            for patch in light.patches
        ],
        "bearing_deg": light.bearing_deg if light.directionality else None,
    }


def zones_of(start: Start) -> list[dict[str, Any]]:
    zones = []
    for name, recorded in start.section("guards").items():
        with contextlib.suppress(ValidationError):
            if zone := (rule := GuardRule.model_validate(recorded)).zone:
                zones.append({"name": name, "keepOut": rule.keep_out is not None, "corners": zone.corners})
    return zones
