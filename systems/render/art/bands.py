"""A material's `rim` along its cut edges, and its `top` along the top that it started with."""

import math

import numpy as np

from ...geometry import Ints, Window
from ...materials import Band
from .textures import Argb, Mask, shaded

_RAGGEDNESS = np.random.default_rng(0).uniform(0.6, 1.0, 256)
"""The share of its full depth that a top has, column by column."""
_SPECKLE = np.random.default_rng(1).uniform(0.88, 1.0, (64, 64))
"""The brightness of a band's pixels, which repeats."""


def texels_near(mask: Mask, radius: int) -> Mask:
    """Returns the texels that are within a radius of any texel of a mask."""
    # This sweeps a disc over the mask row by row, from the disc's narrowest row to its widest.
    found = np.zeros_like(mask)
    widened = mask.copy()
    widened_by = 0
    for offset in range(min(radius, len(mask) - 1), -1, -1):
        half_width = math.isqrt(radius * (radius + 1) - offset * offset)
        for _ in range(widened_by, half_width):
            widened[:, 1:] |= widened[:, :-1].copy()
            widened[:, :-1] |= widened[:, 1:].copy()
        widened_by = half_width
        found[offset:] |= widened[: len(mask) - offset]
        found[: len(mask) - offset] |= widened[offset:]
    return found


def texels_under(sky: Mask, depth: int, window: Window, texels_per_pixel: float) -> Mask:
    """Returns the texels that are at most about `depth` below the sky, with a ragged lower edge."""
    rows = np.arange(len(sky))[:, None]
    last_sky_rows = np.maximum.accumulate(np.where(sky, rows, -depth - 1), axis=0)
    columns = _pixel_numbers(window.left, window.right, texels_per_pixel * 2)
    depths = np.maximum(_RAGGEDNESS.take(columns, mode="wrap") * depth, 1)
    found: Mask = rows - last_sky_rows <= depths
    return found


def paint_band(
    pixels: Argb, where: Mask, band: Band, window: Window, texels_per_pixel: float
) -> None:
    """Blends a band's speckled colour over some texels, in place. Their opacity stays."""
    rows, columns = where.nonzero()
    if not len(rows):
        return
    ys = _pixel_numbers(window.top, window.bottom, texels_per_pixel)[rows] % len(_SPECKLE)
    xs = _pixel_numbers(window.left, window.right, texels_per_pixel)[columns] % len(_SPECKLE)
    red, green, blue, alpha = band.color
    color = np.full(len(rows), red << 16 | green << 8 | blue, np.uint32)
    behind = shaded(pixels[where], np.array(1 - alpha / 255))
    pixels[where] = behind + shaded(color, _SPECKLE[ys, xs] * (alpha / 255))


def _pixel_numbers(start: int, stop: int, texels_per_pixel: float) -> Ints:
    """Returns the world pixel that each of a range of texels is in, whatever the zoom."""
    return np.floor(np.arange(start, stop) / texels_per_pixel).astype(np.int64)
