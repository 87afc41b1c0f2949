"""A picture that is made of tiles from image files. Only the recipe is state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...psr import SceneError
from ...psr.plain import digest

FLIP_X = 4
FLIP_Y = 2
TRANSPOSE = 1
"""The bits of a placed tile's flags. A tile is transposed before it is flipped."""


class TileImage:
    """The recipe for a large picture, such as a Tiled layer: which tiles go where."""

    def __init__(self, size: list[int], tiles: list[list[Any]], placed: NDArray[np.int32]) -> None:
        self.size = size
        """The width and height of the whole picture."""
        self.tiles = tiles
        """Each tile is a file, a region of it, the colour that is transparent or None, and
        perhaps a width and height to stretch it to."""
        self.placed = placed
        """A row for each tile to paint, in order: an index into `tiles`, left, top and flags."""
        self.key = digest([size, tiles, placed])
        self.pixels: Any = None
        """The `Pixels` that `Images` last composed from it."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TileImage) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return f"<TileImage of {len(self.placed)} tiles>"

    def compose(self, sheets: list[NDArray[np.uint8]]) -> NDArray[np.uint8]:
        """Returns the painted picture. `sheets` has the whole image of each tile's file.

        Raises `SceneError` if a tile lies outside its image.
        """
        width, height = self.size
        canvas = np.zeros((height, width, 4), np.uint8)
        cut = [_cut_tile(sheet, *tile) for sheet, tile in zip(sheets, self.tiles, strict=True)]
        for index, left, top, flags in self.placed.tolist():
            tile = cut[index].swapaxes(0, 1) if flags & TRANSPOSE else cut[index]
            if flags & FLIP_Y:
                tile = tile[::-1]
            if flags & FLIP_X:
                tile = tile[:, ::-1]
            # Whatever hangs over the edge of the canvas is cut off.
            tile = tile[max(-top, 0) : height - top, max(-left, 0) : width - left]
            left = max(left, 0)
            top = max(top, 0)
            _blend(canvas[top : top + tile.shape[0], left : left + tile.shape[1]], tile)
        return canvas


def _cut_tile(
    sheet: NDArray[np.uint8], file: str, region: list[int], color_key: Any, size: Any = None
) -> NDArray[np.uint8]:
    """Returns the pixels of one entry of `TileImage.tiles`."""
    left, top, width, height = region
    tile = sheet[top : top + height, left : left + width].copy()
    if tile.shape[:2] != (height, width):
        raise SceneError(f"the image '{file}' is smaller than its tileset says")
    if color_key is not None:
        tile[(tile[..., :3] == color_key[:3]).all(axis=2), 3] = 0
    if size:
        for axis, length in enumerate(size[::-1]):
            under_centers = (2 * np.arange(length) + 1) * tile.shape[axis] // (2 * length)
            tile = tile.take(under_centers, axis)
    return tile


def _blend(under: NDArray[np.uint8], over: NDArray[np.uint8]) -> None:
    """Paints one picture over another of the same size, in place."""
    if not under[..., 3].any():
        under[:] = over
        return
    over_weight = over[..., 3:] / 255
    under_weight = under[..., 3:] / 255 * (1 - over_weight)
    opacity = over_weight + under_weight
    weighted = over[..., :3] * over_weight + under[..., :3] * under_weight
    under[..., :3] = (weighted / np.maximum(opacity, 1e-9)).round()
    under[..., 3:] = (opacity * 255).round()
