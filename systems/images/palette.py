"""Tells pixel art from other pictures, and finds the colours for a picture's dust."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .color import Color
from .pixels import Pixels

_MOST_COLORS = 256
"""A picture with more colours than this is not pixel art."""
_SWATCHES = 8
_FEWEST_GRAINS = 6
"""A picture that would be fewer large pixels across than this is just plain, and not scaled up."""


class Palette(NamedTuple):
    """What a picture is made of, so that its dust can be made to match."""

    is_pixel_art: bool
    """Whether it has few colours, and no pixel that is partly transparent."""
    colors: tuple[Color, ...]
    """A few of its colours, each about as often as the picture has it."""
    grain: int
    """The side of its pixels, which is above 1 if it has been scaled up."""


@functools.lru_cache(maxsize=256)
def palette_of(pixels: Pixels) -> Palette:
    """Returns the palette of a picture."""
    alpha = pixels.rgba[..., 3]
    packed = np.ascontiguousarray(pixels.rgba).view(np.uint32)[..., 0]
    packed = np.where(alpha > 0, packed, np.uint32(0))  # all clear pixels count as one colour
    solid = np.sort(packed[alpha > 127])
    has_translucency = np.count_nonzero(alpha) != np.count_nonzero(alpha == 255)
    has_few_colors = np.count_nonzero(np.diff(solid)) < _MOST_COLORS
    return Palette(bool(has_few_colors and not has_translucency), _swatches(solid), _grain(packed))


def _swatches(sorted_pixels: NDArray[np.uint32]) -> tuple[Color, ...]:
    """Returns colours from even steps along some sorted pixels, or black if there are none."""
    if not len(sorted_pixels):
        return (Color(0, 0, 0),)
    places = (np.arange(_SWATCHES) + 0.5) * len(sorted_pixels) / _SWATCHES
    swatches = sorted_pixels[places.astype(int)].view(np.uint8).reshape(-1, 4)
    return tuple(Color(red, green, blue) for red, green, blue, _ in swatches.tolist())


def _grain(packed: NDArray[np.uint32]) -> int:
    """Returns the side of the largest squares, all of one colour, that a picture divides into."""
    changing_rows = np.flatnonzero(np.diff(packed, axis=0).any(axis=1)) + 1
    changing_columns = np.flatnonzero(np.diff(packed, axis=1).any(axis=0)) + 1
    grain = int(np.gcd.reduce(np.concatenate([changing_rows, changing_columns, packed.shape])))
    return grain if grain * _FEWEST_GRAINS <= max(packed.shape) else 1
