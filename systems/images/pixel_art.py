"""What tells pixel art from other pictures, and what its dust is made of."""

import functools
from typing import NamedTuple

import numpy as np

from .color import Color
from .pixels import Pixels

_MOST_COLORS = 256
_SWATCHES = 8


class Palette(NamedTuple):
    is_pixel_art: bool
    """Whether it has few colours, and no pixel that is partly transparent."""
    colors: tuple[Color, ...]
    """A few of its own, each about as often as the picture has it."""
    grain: int
    """The side of its pixels, which is above 1 if it has been scaled up."""


@functools.lru_cache(maxsize=256)
def palette_of(pixels: Pixels) -> Palette:
    rgba = pixels.rgba
    packed = np.ascontiguousarray(rgba).view(np.uint32)[..., 0] * (rgba[..., 3] > 0)
    solid = np.sort(packed[rgba[..., 3] > 127])
    is_hard = len(solid) == np.count_nonzero(rgba[..., 3]) == np.count_nonzero(rgba[..., 3] == 255)
    places = (np.arange(_SWATCHES) + 0.5) * len(solid) / _SWATCHES
    swatches = solid[places.astype(int)] if len(solid) else np.zeros(1, np.uint32)
    edges = [np.flatnonzero(np.diff(packed, axis=at).any(axis=1 - at)) + 1 for at in (0, 1)]
    grain = int(np.gcd.reduce(np.concatenate([*edges, packed.shape])))
    return Palette(
        bool(is_hard and np.count_nonzero(np.diff(solid)) < _MOST_COLORS),
        tuple(Color(*own[:3]) for own in swatches.view(np.uint8).reshape(-1, 4).tolist()),
        grain if grain * 6 <= max(packed.shape) else 1,
    )
