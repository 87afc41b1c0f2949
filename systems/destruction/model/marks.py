"""The decals and scorch marks of each piece of a destructible, as pixels in its asset's frame.

They are kept as pixels and not as a list, so that their size does not follow their number.
"""

import copy
from collections.abc import Iterator

import numpy as np
import pygame
from numpy.typing import NDArray

from ....psr import Plain
from ...geometry import Window

Rgba = NDArray[np.uint8]
"""These pixels are indexed `[y, x, channel]`, with each colour multiplied by its alpha."""

_SIDE = 64
_SHAPE = _SIDE, _SIDE, 4


class Marks:
    """The marks of one piece. A tile is never written to, so snapshots and pieces can share it."""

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
        """These are the windows of its tiles, in order."""
        return sorted(self._tiles)

    def windows_over(self, window: Window) -> list[Window]:
        """Returns the windows of those of its tiles that overlap a window."""
        height, width = window.shape
        if height * width > len(self._tiles) * _SIDE**2:
            return [tile for tile in self.windows if not tile.within(window).is_empty]
        return [tile for tile in _grid_over(window) if tile in self._tiles]

    def showing_in(self, window: Window) -> "Marks":
        """Returns a copy with only the tiles that have a mark within a window."""
        made = Marks()
        for tile in self.windows_over(window):
            if self._tiles[tile][tile.within(window).slices_in(tile)].any():
                made._tiles[tile] = self._tiles[tile]
        return made

    def read(self, window: Window) -> Rgba:
        """Returns its pixels in a window."""
        pixels = np.zeros((*window.shape, 4), np.uint8)
        for tile in self.windows_over(window):
            shared = tile.within(window)
            pixels[shared.slices_in(window)] = self._tiles[tile][shared.slices_in(tile)]
        return pixels

    def draw(self, pixels: Rgba, window: Window) -> None:
        """Blends pixels over those that it has in a window."""
        for tile in _grid_over(window):
            shared = tile.within(window)
            paint = pixels[shared.slices_in(window)]
            if not paint.any():
                continue
            drawn = self._tiles[tile].copy() if tile in self._tiles else np.zeros(_SHAPE, np.uint8)
            corner = shared.left - tile.left, shared.top - tile.top
            flags = pygame.BLEND_PREMULTIPLIED
            _surface(drawn).blit(_surface(paint.copy()), corner, special_flags=flags)
            self._tiles[tile] = drawn

    def erase(self, mask: NDArray[np.bool_], tile: Window) -> None:
        """Clears the pixels of one tile where a mask is true."""
        remaining = self._tiles.pop(tile) * ~mask[..., None]
        if remaining.any():
            self._tiles[tile] = remaining

    def drop(self, tile: Window) -> None:
        """Clears one whole tile."""
        del self._tiles[tile]

    def save(self) -> Plain:
        """Returns its tiles as plain data."""
        return {f"{tile.left},{tile.top}": self._tiles[tile] for tile in self.windows}

    @classmethod
    def load(cls, saved: Plain) -> "Marks":
        """Reads what `save` gave. Raises `ValueError`, or whatever wrong data leads to."""
        made = cls()
        for key, pixels in saved.items():
            left, top = map(int, key.split(","))
            if left % _SIDE or top % _SIDE or (pixels.shape, pixels.dtype) != (_SHAPE, np.uint8):
                raise ValueError("a destructible's marks are not valid")
            made._tiles[Window(left, top, left + _SIDE, top + _SIDE)] = pixels
        return made


class MarksByPiece:
    """Keeps marks by entity, since a loose piece and new matter can share a place in the asset."""

    def __init__(self) -> None:
        self._by_entity: dict[int, Marks] = {}
        self._common = Marks()
        """Pieces with none of their own show these. Only files of earlier releases have any."""

    def __bool__(self) -> bool:
        return bool(self._by_entity or self._common)

    def of(self, entity: int) -> Marks:
        """Returns a piece's marks, which are only to be read."""
        return self._by_entity.get(entity, self._common)

    def copy_of(self, entity: int) -> Marks:
        """Returns a piece's marks, to be changed and then given to `put`."""
        return copy.copy(self.of(entity))

    def put(self, entity: int, marks: Marks) -> None:
        """Makes these a piece's marks."""
        if marks or self._common:
            self._by_entity[entity] = marks
        else:
            self.forget(entity)

    def forget(self, entity: int) -> None:
        """Lets go of the marks of a piece that has gone."""
        self._by_entity.pop(entity, None)

    def save(self) -> Plain:
        """Returns the keys that it adds to its destructible's saved data."""
        by_entity = {str(entity): marks.save() for entity, marks in sorted(self._by_entity.items())}
        saved = {"marks": self._common.save(), "piece_marks": by_entity}
        return {key: value for key, value in saved.items() if value}

    def load(self, saved: Plain) -> None:
        """Reads what `save` gave. Raises `ValueError`, or whatever wrong data leads to."""
        self._common = Marks.load(saved.get("marks", {}))
        by_entity = saved.get("piece_marks", {})
        self._by_entity = {int(entity): Marks.load(tiles) for entity, tiles in by_entity.items()}


def _grid_over(window: Window) -> Iterator[Window]:
    for top in range(window.top // _SIDE * _SIDE, window.bottom, _SIDE):
        for left in range(window.left // _SIDE * _SIDE, window.right, _SIDE):
            yield Window(left, top, left + _SIDE, top + _SIDE)


def _surface(pixels: Rgba) -> pygame.Surface:
    """Wraps pixels as BGRA, in which pygame is quickest. Blending treats the colours alike."""
    return pygame.image.frombuffer(pixels.data, pixels.shape[1::-1], "BGRA")
