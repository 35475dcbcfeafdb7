"""The zones that keep the rover's centre from where a condition is true."""

from typing import Any

import shapely

from curiosity_bt.config.schema import Config
from curiosity_bt.config.schema.guards import GuardRule, world_of
from curiosity_bt.config.schema.zones import Zone
from curiosity_bt.plans.conditions import POINT, AllOf, AnyOf, At, Comparison, Condition, Inside, Not
from curiosity_bt.safety.guard import BaseGuard
from curiosity_bt.safety.zone_guard import ZoneGuard

_Point = tuple[float, float]


def zone_guards(name: str, forbidden: Condition, config: Config, here: _Point) -> list[BaseGuard]:
    """They have no footprint, since a condition speaks of the centre."""
    reach_m = 4 * config.limits.radius_m  # The rover cannot get there, so it stands for no bound.
    ground = shapely.box(here[0] - reach_m, here[1] - reach_m, here[0] + reach_m, here[1] + reach_m)
    rules = {
        f"{name} ({number})" if number > 1 else name: GuardRule.model_construct(
            keep_in=zone if keeps_in else None, keep_out=None if keeps_in else zone
        )
        for number, (zone, keeps_in) in enumerate(_zones(forbidden, ground, here), 1)
    }
    point = config.robot.model_copy(update={"base": config.robot.base.model_copy(update={"radius_m": 0.0})})
    world, config = world_of(rules, point), config.model_copy(update={"guards": rules})
    return [ZoneGuard(each, zone, config) for each, zone in world.zones.items()] if world else []


def _zones(forbidden: Condition, ground: Any, here: _Point) -> list[tuple[Zone, bool]]:
    """Each with whether it keeps the rover in."""
    match forbidden:
        case At((x_m, y_m), within_m) | Not(At((x_m, y_m), within_m)):
            return [(Zone.model_construct(x_m=x_m, y_m=y_m, radius_m=within_m), isinstance(forbidden, Not))]
        case AnyOf(conditions):
            return [zone for each in conditions for zone in _zones(each, ground, here)]
    parts = shapely.get_parts(ground.difference(_area(forbidden, ground, if_unknown=True)))
    if not (parts := [each for each in parts if each.area]):
        return []
    allowed = min(parts, key=shapely.Point(here).distance).simplify(0)
    rings = [(each, False) for each in allowed.interiors]
    if not allowed.exterior.equals(ground.exterior):
        rings.append((allowed.exterior, True))
    return [(Zone.model_construct(polygon=tuple(ring.coords[:-1])), keeps_in) for ring, keeps_in in rings]


def _area(condition: Condition, ground: Any, *, if_unknown: bool) -> Any:
    """Where it may be true."""
    match condition:
        case At((x_m, y_m), within_m):
            return shapely.Point(x_m, y_m).buffer(within_m)
        case Inside(corners):
            return shapely.Polygon(corners)
        case Comparison(reading, "<" | "<=" | ">" | ">=" as sign, float() | int() as value) if (
            reading in POINT
        ):
            bounds, axis = list(ground.bounds), POINT.index(reading)
            bounds[axis + 2 * (sign[0] == "<")] = min(max(value, bounds[axis]), bounds[axis + 2])
            return shapely.box(*bounds) if bounds[axis] < bounds[axis + 2] else shapely.Polygon()
        case Comparison(reading, sign) if reading in POINT:
            return ground if sign == "!=" else shapely.Polygon()
        case Not(inner):
            return ground.difference(_area(inner, ground, if_unknown=not if_unknown))
        case AllOf(conditions):
            return shapely.intersection_all(
                [ground, *(_area(e, ground, if_unknown=if_unknown) for e in conditions)]
            )
        case AnyOf(conditions):
            return shapely.union_all([_area(each, ground, if_unknown=if_unknown) for each in conditions])
        case At():  # Its place has not been marked yet.
            return shapely.Polygon()
    return ground if if_unknown else shapely.Polygon()
