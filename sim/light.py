"""The light model: how bright a picture from a given place and bearing is."""

import math

from curiosity_bt.config.schema.world import LightModel, Patch


def score_at(light: LightModel, *, x_m: float, y_m: float = 0.0, bearing_rad: float) -> float:
    """The score, from 0 to 1, of a camera at this place whose yaw and pan add up to `bearing_rad`."""
    best = best_score_at(light, x_m)
    for patch in light.patches:
        away_m = math.dist((x_m, y_m), (patch.x_m, patch.y_m))
        best = max(best, patch.peak * _ramp(away_m, patch.radius_m + patch.fade_m, patch.radius_m))
    facing = math.cos(bearing_rad - math.radians(light.bearing_deg))
    return round(best * (1 - light.directionality * (1 - facing) / 2), 4)


def best_score_at(light: LightModel, x_m: float) -> float:
    """The score of the light along X, for a camera that points the best way."""
    score = _ramp(x_m, light.x_min, light.x_good)
    if light.x_fade is not None and light.x_dark is not None:
        score = min(score, _ramp(x_m, light.x_dark, light.x_fade))
    return score * light.peak


def bright_zone(light: LightModel, threshold: float) -> tuple[float, float] | None:
    """The X range in which a capture can pass, with infinity for an open end. None if there is none."""
    if threshold <= 0:
        return (-math.inf, math.inf)
    if light.peak < threshold:
        return None
    share = threshold / light.peak
    near = light.x_min + share * (light.x_good - light.x_min)
    far = math.copysign(math.inf, light.x_good - light.x_min)
    if light.x_fade is not None and light.x_dark is not None:
        far = light.x_dark + share * (light.x_fade - light.x_dark)
    return (min(near, far), max(near, far))


def bright_radius_m(patch: Patch, threshold: float) -> float | None:
    """How far from its centre a capture can pass. None if none can."""
    return (
        None
        if not 0 < threshold <= patch.peak
        else patch.radius_m + patch.fade_m * (1 - threshold / patch.peak)
    )


def _ramp(x_m: float, zero_m: float, one_m: float) -> float:
    return min(1.0, max(0.0, (x_m - zero_m) / ((one_m - zero_m) or 1e-9)))
