"""The grid that large art is cut along."""

import math
from collections.abc import Collection, Iterator

from ...geometry import Window

TILE = 128
"""The side of a tile, in texels."""


def tiles_over(window: Window, origin: Window, size: int = TILE) -> Iterator[Window]:
    """Yields the tiles that `window` touches, on a grid that starts at the corner of `origin`."""
    if window.is_empty:
        return
    left = origin.left + (window.left - origin.left) // size * size
    top = origin.top + (window.top - origin.top) // size * size
    for y in range(top, window.bottom, size):
        for x in range(left, window.right, size):
            yield Window(x, y, x + size, y + size)


def made_tiles_over(made: Collection[Window], window: Window, origin: Window) -> list[Window]:
    """Returns those of `made` that `window` touches. It searches whichever has fewer tiles."""
    if math.prod(window.shape) > len(made) * TILE**2:
        return [tile for tile in made if not tile.within(window).is_empty]
    return [tile for tile in tiles_over(window, origin) if tile in made]
