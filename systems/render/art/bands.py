"""A material's `rim` along its cut edges, and its `top` along the top that it started with."""

import math

import numpy as np
from numpy.typing import NDArray

from ...geometry import Ints, Window
from ...materials import Band
from .textures import Argb, shaded

Mask = NDArray[np.bool_]

_RAGGED = np.random.default_rng(0).uniform(0.6, 1.0, 256)
"""How much of its width a top has, column by column."""
_SPECKLE = np.random.default_rng(1).uniform(0.88, 1.0, (64, 64))


def near(mask: Mask, radius: int) -> Mask:
    """The texels within a radius of any of a mask's."""
    found, run = np.zeros_like(mask), mask.copy()
    reached = 0
    for down in range(min(radius, len(mask) - 1), -1, -1):
        for _ in range(reached, reached := math.isqrt(radius * (radius + 1) - down * down)):
            run[:, 1:] |= run[:, :-1].copy()
            run[:, :-1] |= run[:, 1:].copy()
        found[down:] |= run[: len(mask) - down]
        found[: len(mask) - down] |= run[down:]
    return found


def under(sky: Mask, depth: int, window: Window, texels: float) -> Mask:
    """The texels that have sky at most so far above them. `texels` are to a pixel."""
    rows = np.arange(len(sky))[:, None]
    gaps = rows - np.maximum.accumulate(np.where(sky, rows, -depth - 1), axis=0)
    columns = _pixels(window.left, window.right, texels * 2)
    found: Mask = gaps <= np.maximum(_RAGGED.take(columns, mode="wrap") * depth, 1)
    return found


def lay(pixels: Argb, where: Mask, band: Band, window: Window, texels: float) -> None:
    """Their opacity stays."""
    rows, columns = where.nonzero()
    if len(rows):
        ys = _pixels(window.top, window.bottom, texels)[rows] % len(_SPECKLE)
        xs = _pixels(window.left, window.right, texels)[columns] % len(_SPECKLE)
        red, green, blue, alpha = band.color
        flat = np.full(len(rows), red << 16 | green << 8 | blue, np.uint32)
        behind = shaded(pixels[where], np.array(1 - alpha / 255))
        pixels[where] = behind + shaded(flat, _SPECKLE[ys, xs] * (alpha / 255))


def _pixels(start: int, stop: int, texels: float) -> Ints:
    return np.floor(np.arange(start, stop) / texels).astype(np.int64)
