"""Renders the view from the mast."""

import functools
import math

import cv2
import numpy as np

from curiosity_bt.sim.exposure import Image
from curiosity_bt.sim.terrain import ROCK_FIELD_M, TEXTURE_PX, Floats, Terrain, terrain

SIZE_PX = 800  # As the demo's camera.
_FOCAL_PX = 700.0
_HORIZON_PX = 210
_FIRST_ROW = 4  # The ground begins this far below the true horizon.
_HEIGHT_M = 2.0
_HAZE = np.array([150, 182, 222], np.float32)
_ZENITH = np.array([128, 150, 186], np.float32)
_HILLS = (((128, 158, 202), 120), ((98, 130, 182), 50))  # Colour and height in pixels, far to near.
_VISIBILITY_M = 60.0
_SMALL_ROCK_PX = 5  # Such a rock gets no facets.
_ROCK = np.array([74, 102, 146])
# A rock's shadow, its body and seven facets, as indices into its corners, its shadow's corners and its peak.
_FACES = (list(range(9, 18)), list(range(9)), *([corner, corner + 1, 18] for corner in range(7)))
_FACE_LIGHT = (0.62, 0.7, 1.0, 1.2, 1.32, 1.25, 1.05, 0.85, 0.68)


def render(*, seed: int, x_m: float, y_m: float, bearing_rad: float) -> Image:
    """A fully lit frame from a camera at this place that looks along `bearing_rad`."""
    land = terrain(seed)
    view = (x_m, y_m, math.cos(bearing_rad), math.sin(bearing_rad))
    ground, grit = _ground(land, *view)
    frame = np.vstack([_sky(land, bearing_rad), ground])
    _draw_rocks(frame, land, *view)
    frame[_HORIZON_PX:] = cv2.multiply(frame[_HORIZON_PX:], cv2.merge([grit] * 3), dtype=cv2.CV_8U)
    return frame


@functools.cache
def _fading() -> tuple[Floats, Floats, Floats]:
    """For each row below the horizon: how clear the air is, and how much soil and grit show.

    Far detail is finer than a pixel, and would only flicker.
    """
    rows = np.arange(SIZE_PX - _HORIZON_PX, dtype=np.float32)[:, None] + _FIRST_ROW
    ahead_m = _FOCAL_PX * _HEIGHT_M / rows
    return np.exp(-ahead_m / _VISIBILITY_M), np.exp(-ahead_m / 35), np.exp(-ahead_m / 14)


def _ground(land: Terrain, x_m: float, y_m: float, cos: float, sin: float) -> tuple[Image, Floats]:
    def sample(texture: Floats, tile_m: float, *, coarse: int = 1) -> Floats:
        """A plane is seen in perspective, so one matrix takes a pixel to its place on the texture."""
        to_ground = [
            [0, 0, _FOCAL_PX * _HEIGHT_M],
            [-_HEIGHT_M, 0, _HEIGHT_M * SIZE_PX / 2],
            [0, 1, _FIRST_ROW],
        ]
        to_world = np.array(
            [[cos, -sin, x_m % tile_m], [sin, cos, y_m % tile_m], [0, 0, tile_m / TEXTURE_PX]]
        )
        flags, size = (
            cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            (SIZE_PX // coarse, (SIZE_PX - _HORIZON_PX) // coarse),
        )
        to_world = to_world @ to_ground @ np.diag([coarse, coarse, 1])
        return cv2.warpPerspective(texture, to_world, size, flags=flags, borderMode=cv2.BORDER_WRAP)

    clear, detail, fine = _fading()
    plain = land.soil[::16, ::16].mean((0, 1)) * (1 - detail) * clear + _HAZE * 0.88 * (1 - clear)
    soil = sample(land.soil, 17.0, coarse=2)  # It has no detail that a finer grid would show.
    soil.reshape(len(soil), -1)[:] *= (detail * clear)[::2]
    soil.reshape(len(soil), -1)[:] += np.tile(plain[::2], SIZE_PX // 2)
    return cv2.resize(cv2.convertScaleAbs(soil), None, fx=2, fy=2), 1 + (sample(land.grit, 3.1) - 1) * fine


def _sky(land: Terrain, bearing_rad: float) -> Image:
    down = np.linspace(0, 1, _HORIZON_PX, dtype=np.float32)[:, None, None]
    sky = np.repeat(_ZENITH + (_HAZE - _ZENITH) * down, SIZE_PX, axis=1)
    bearings = bearing_rad + np.arctan((SIZE_PX / 2 - np.arange(SIZE_PX)) / _FOCAL_PX)
    around = np.linspace(0, math.tau, TEXTURE_PX, endpoint=False)
    above_px = _HORIZON_PX - np.arange(_HORIZON_PX)[:, None]
    for ridge, (colour, height_px) in zip(land.ridges, _HILLS, strict=True):
        top_px = np.interp(bearings, around, ridge, period=math.tau) * height_px + 3
        cover = np.clip(top_px - above_px, 0, 1).astype(np.float32)[..., None]
        foot = np.exp(-above_px / 18).astype(np.float32)[..., None] * 0.7
        sky += (np.array(colour, np.float32) * (1 - foot) + _HAZE * 0.88 * foot - sky) * cover
    return sky.astype(np.uint8)


def _draw_rocks(frame: Image, land: Terrain, x_m: float, y_m: float, cos: float, sin: float) -> None:
    offsets = (land.rocks[:, :2] - (x_m, y_m) + ROCK_FIELD_M / 2) % ROCK_FIELD_M - ROCK_FIELD_M / 2
    ahead, left = offsets @ (cos, sin), offsets @ (-sin, cos)
    is_large = land.rocks[:, 2] * _FOCAL_PX > 3 * ahead
    seen = np.flatnonzero((ahead > 2) & (np.abs(left) < 0.62 * ahead + 0.5) & is_large)
    angles = np.linspace(-0.25, math.pi + 0.25, land.outlines.shape[1])
    dome = np.column_stack([np.cos(angles), -0.85 * np.sin(angles)])
    seen = seen[np.argsort(-ahead[seen])]  # The nearest is drawn last.
    scale = _FOCAL_PX / ahead[seen]
    feet = np.column_stack([SIZE_PX / 2 - left[seen] * scale, _HORIZON_PX - _FIRST_ROW + _HEIGHT_M * scale])
    corners = dome * land.outlines[seen, :, None]
    shadows, peaks = corners * (1.25, -0.3) + (-0.35, 0.12), corners[:, 4:5] * 0.45 + (0.12, 0)
    sizes_px = land.rocks[seen, 2] * scale
    points = feet[:, None] + np.hstack([corners, shadows, peaks]) * sizes_px[:, None, None]
    pixels = np.round(points * 16).astype(np.int32)
    faces = [np.ascontiguousarray(pixels[:, face]) for face in _FACES]
    clear = np.exp(-ahead[seen] / _VISIBILITY_M)[:, None, None]
    tints = np.outer(_FACE_LIGHT, _ROCK) * land.rocks[seen, 3, None, None]
    for index, colours in enumerate((tints * clear + _HAZE * 0.88 * (1 - clear)).tolist()):
        shown = colours if sizes_px[index] > _SMALL_ROCK_PX else (colours[0], colours[2])
        for face, colour in zip(faces, shown, strict=False):
            cv2.fillPoly(frame, [face[index]], colour, cv2.LINE_AA, shift=4)
