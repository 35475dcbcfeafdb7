"""A seeded patch of Mars: tiling ground textures, a skyline and rocks."""

import functools
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

TEXTURE_PX = 512
ROCK_FIELD_M = 60.0  # The rocks repeat at this distance.

Floats = NDArray[Any]


@dataclass(frozen=True)
class Terrain:
    soil: Floats
    """Colour at the scale of metres."""
    grit: Floats
    """Brightness at the scale of centimetres, around 1."""
    ridges: Floats
    """For each range of hills, far to near, its height around the horizon, from 0 to 1."""
    rocks: Floats
    """X, Y, radius and tint of each rock."""
    outlines: Floats
    """For each rock, how far its corners stand out."""


@functools.lru_cache(maxsize=2)
def terrain(seed: int) -> Terrain:
    random = np.random.default_rng(abs(seed))
    count = 5000
    rocks = np.column_stack(
        [
            random.uniform(0, ROCK_FIELD_M, (count, 2)),
            np.minimum(0.03 + random.exponential(0.055, count), 0.5),
            random.uniform(0.7, 1.15, count),
        ]
    )
    lines = [_line(random, slope) for slope in (1.5, 1.3)]
    ridges = np.stack([(line - line.min()) / np.ptp(line) for line in lines])
    soil, grit = (np.roll(each, random.integers(TEXTURE_PX, size=2), (0, 1)) for each in _textures())
    return Terrain(soil, grit, ridges, rocks, random.uniform(0.72, 1.1, (count, 9)))


@functools.cache
def _textures() -> tuple[Floats, Floats]:
    """They take longer to make than a mission to run, so a seed only shifts them."""
    random = np.random.default_rng(0)
    return _soil(random), _grit(random)


def _line(random: np.random.Generator, slope: float) -> Floats:
    """Noise that joins up at its ends."""
    frequency = np.arange(1, TEXTURE_PX // 2 + 1)
    return np.fft.irfft([0, *np.exp(2j * np.pi * random.random(len(frequency))) / frequency**slope])


def _noise(random: np.random.Generator, slope: float) -> Floats:
    """Noise that tiles, with unit variance. A steeper slope is smoother."""
    frequency = np.hypot(np.fft.fftfreq(TEXTURE_PX)[:, None], np.fft.rfftfreq(TEXTURE_PX))
    frequency[0, 0] = np.inf
    phase = np.exp(2j * np.pi * random.random(frequency.shape))
    field = np.fft.irfft2(phase / frequency**slope)
    return np.asarray(field / field.std(), dtype=np.float32)


def _relief(height: Floats) -> Floats:
    """How a low sun shades a height field."""
    return np.asarray(np.roll(height, (1, 1), (0, 1)) - height)


def _soil(random: np.random.Generator) -> Floats:
    patches, warp = _noise(random, 1.6), _noise(random, 2.3)
    sandy = np.clip(0.5 + 0.45 * patches, 0, 1)
    across = np.arange(TEXTURE_PX, dtype=np.float32) * (2 * np.pi / TEXTURE_PX)
    ripples = np.sin(46 * across[None, :] + 19 * across[:, None] + 7 * warp)
    shade = 1 + 0.1 * ripples * sandy**2 + 0.3 * _relief(patches) * (1.2 - sandy)
    bedrock, sand = np.array([72, 104, 158]), np.array([92, 144, 208])
    return np.asarray((bedrock + (sand - bedrock) * sandy[..., None]) * shade[..., None], dtype=np.float32)


def _grit(random: np.random.Generator) -> Floats:
    pebbles = np.zeros((TEXTURE_PX, TEXTURE_PX), np.float32)
    for x, y, size in zip(
        *random.integers(8, TEXTURE_PX - 8, (2, 700)), random.exponential(1.1, 700), strict=True
    ):
        cv2.circle(pebbles, (int(x), int(y)), min(int(size) + 1, 6), (1.0,), cv2.FILLED)
    height = cv2.GaussianBlur(pebbles, (0, 0), 1.0) + 0.14 * _noise(random, 1.0)
    return np.asarray(1 + 0.55 * _relief(height) - 0.08 * pebbles, dtype=np.float32)
