"""The decals and scorch marks of one destructible, as pixels in its asset's frame.

They are kept as pixels and not as a list, so that their size does not follow their number.
"""

from collections.abc import Iterator

import numpy as np
import pygame
from numpy.typing import NDArray

from ....psr import Plain
from ...geometry import Window

Rgba = NDArray[np.uint8]
"""Indexed `[y, x, channel]`, with each colour multiplied by its alpha."""

_SIDE = 64
_SHAPE = _SIDE, _SIDE, 4


class Marks:
    """A tile is never written to once it is here, so that snapshots can share it."""

    def __init__(self) -> None:
        self._tiles: dict[Window, Rgba] = {}

    def __copy__(self) -> "Marks":
        made = Marks()
        made._tiles = dict(self._tiles)
        return made

    def __bool__(self) -> bool:
        return bool(self._tiles)

    @property
    def windows(self) -> list[Window]:
        """Its tiles'."""
        return sorted(self._tiles)

    def windows_over(self, window: Window) -> list[Window]:
        height, width = window.shape
        if height * width > len(self._tiles) * _SIDE**2:
            return [tile for tile in self.windows if not tile.within(window).is_empty]
        return [tile for tile in _grid_over(window) if tile in self._tiles]

    def read(self, window: Window) -> Rgba:
        pixels = np.zeros((*window.shape, 4), np.uint8)
        for tile in self.windows_over(window):
            shared = tile.within(window)
            pixels[shared.slices_in(window)] = self._tiles[tile][shared.slices_in(tile)]
        return pixels

    def draw(self, pixels: Rgba, window: Window) -> None:
        """Over what is there."""
        for tile in _grid_over(window):
            shared = tile.within(window)
            if (own := pixels[shared.slices_in(window)]).any():
                drawn = (
                    self._tiles[tile].copy() if tile in self._tiles else np.zeros(_SHAPE, np.uint8)
                )
                corner = shared.left - tile.left, shared.top - tile.top
                flags = pygame.BLEND_PREMULTIPLIED
                _surface(drawn).blit(_surface(own.copy()), corner, special_flags=flags)
                self._tiles[tile] = drawn

    def erase(self, mask: NDArray[np.bool_], tile: Window) -> None:
        left = self._tiles.pop(tile) * ~mask[..., None]
        if left.any():
            self._tiles[tile] = left

    def drop(self, tile: Window) -> None:
        del self._tiles[tile]

    def save(self) -> Plain:
        return {f"{tile.left},{tile.top}": self._tiles[tile] for tile in self.windows}

    def load(self, saved: Plain) -> None:
        """Raises `ValueError`, or whatever data of the wrong form leads to."""
        tiles = {}
        for key, pixels in saved.items():
            left, top = map(int, key.split(","))
            if left % _SIDE or top % _SIDE or (pixels.shape, pixels.dtype) != (_SHAPE, np.uint8):
                raise ValueError("a destructible's marks are not valid")
            tiles[Window(left, top, left + _SIDE, top + _SIDE)] = pixels
        self._tiles = tiles


def _grid_over(window: Window) -> Iterator[Window]:
    for top in range(window.top // _SIDE * _SIDE, window.bottom, _SIDE):
        for left in range(window.left // _SIDE * _SIDE, window.right, _SIDE):
            yield Window(left, top, left + _SIDE, top + _SIDE)


def _surface(pixels: Rgba) -> pygame.Surface:
    """Blending treats the three colours alike, and pygame is quickest in this order."""
    return pygame.image.frombuffer(pixels.data, pixels.shape[1::-1], "BGRA")
