"""A picture that is made of tiles from image files. Only the recipe is state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...psr import SceneError
from ...psr.plain import digest

FLIP_X, FLIP_Y, TRANSPOSE = 4, 2, 1
"""Bits of a placed tile's flags. It is transposed first."""


class TileImage:
    def __init__(self, size: list[int], tiles: list[list[Any]], placed: NDArray[np.int32]) -> None:
        self.size = size
        self.tiles = tiles
        """Each is a file, a region of it, the colour that is transparent or None, and perhaps a
        width and height to stretch it to."""
        self.placed = placed
        """In the order of painting: an index into `tiles`, left, top and flags."""
        self.key = digest([size, tiles, placed])
        self.pixels: Any = None
        """As last composed."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TileImage) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<TileImage of {len(self.placed)} tiles>"

    def compose(self, sheets: list[NDArray[np.uint8]]) -> NDArray[np.uint8]:
        """`sheets` has each tile's whole image."""
        width, height = self.size
        canvas = np.zeros((height, width, 4), np.uint8)
        cut = [_cut(sheet, *tile) for sheet, tile in zip(sheets, self.tiles, strict=True)]
        for index, left, top, flags in self.placed.tolist():
            tile = cut[index].swapaxes(0, 1) if flags & TRANSPOSE else cut[index]
            tile = tile[:: -1 if flags & FLIP_Y else 1, :: -1 if flags & FLIP_X else 1]
            tile = tile[max(-top, 0) : height - top, max(-left, 0) : width - left]
            left, top = max(left, 0), max(top, 0)
            _paint(canvas[top : top + tile.shape[0], left : left + tile.shape[1]], tile)
        return canvas


def _cut(
    sheet: NDArray[np.uint8], file: str, region: list[int], key: Any, size: Any = None
) -> NDArray[np.uint8]:
    left, top, width, height = region
    tile = sheet[top : top + height, left : left + width].copy()
    if tile.shape[:2] != (height, width):
        raise SceneError(f"the image '{file}' is smaller than its tileset says")
    if key is not None:
        tile[(tile[..., :3] == key[:3]).all(axis=2), 3] = 0
    for axis, wanted in enumerate(size[::-1] if size else ()):
        tile = tile.take((2 * np.arange(wanted) + 1) * tile.shape[axis] // (2 * wanted), axis)
    return tile


def _paint(under: NDArray[np.uint8], over: NDArray[np.uint8]) -> None:
    if not under[..., 3].any():
        under[:] = over
        return
    top = over[..., 3:] / 255
    below = under[..., 3:] / 255 * (1 - top)
    colors = (over[..., :3] * top + under[..., :3] * below) / np.maximum(top + below, 1e-9)
    under[..., :3], under[..., 3:] = colors.round(), ((top + below) * 255).round()
