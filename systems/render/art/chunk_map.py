"""Which chunk each texel of a destructible belongs to. Pieces are cut along this map."""

import math
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from ...fracture import Family
from ...geometry import Ints, Window
from ..frame import Detail

TILE = 128
_MARGIN = 24
"""How far from the outline, at the least, an image's fringe is given to the nearest chunk."""


def tiles_over(window: Window, origin: Window, size: int = TILE) -> Iterator[Window]:
    """The tiles that `window` touches, on a grid that starts at the corner of `origin`."""
    if window.is_empty:
        return
    left = origin.left + (window.left - origin.left) // size * size
    top = origin.top + (window.top - origin.top) // size * size
    for y in range(top, window.bottom, size):
        for x in range(left, window.right, size):
            yield Window(x, y, x + size, y + size)


def made_tiles_over(made: Collection[Window], window: Window, origin: Window) -> list[Window]:
    """Those of `made` that `window` touches, whose cost follows the fewer of the two."""
    if math.prod(window.shape) > len(made) * TILE**2:
        return [tile for tile in made if not tile.within(window).is_empty]
    tiles = (each for tile in tiles_over(window, origin) for each in {tile, tile.within(origin)})
    return [tile for tile in tiles if tile in made]


class ChunkMap:
    """Made a tile at a time, as it is needed. Families that have not grown share one."""

    def __init__(self, family: Family, detail: Detail, extent: Window, with_fringe: bool) -> None:
        self.structure = family.structure
        self.tiles: dict[Window, NDArray[np.int32]] = {}
        self._asset = family.asset
        self._detail = detail
        self._extent = extent
        self._with_fringe = with_fringe

    def cut(self, window: Window, family: Family) -> NDArray[np.int32]:
        """The lowest chunk at each texel, or -1."""
        chunks = np.full(window.shape, -1, np.int32)
        for tile in tiles_over(window.within(self._extent), self._extent):
            tile = tile.within(self._extent)
            if not (shared := tile.within(window)).is_empty:
                if tile not in self.tiles:
                    self.tiles[tile] = self._make(tile, family)
                chunks[shared.slices_in(window)] = self.tiles[tile][shared.slices_in(tile)]
        return chunks

    def forget(self, window: Window) -> None:
        """Chunks there have been replaced."""
        reach = window.grown(_MARGIN if self._with_fringe else 1).within(self._extent)
        for tile in made_tiles_over(self.tiles, reach, self._extent):
            del self.tiles[tile]

    def _make(self, tile: Window, family: Family) -> NDArray[np.int32]:
        window = tile.grown(_MARGIN if self._with_fringe else 0)
        near = self.structure.chunks_in(self._detail.box(window))
        near = near[[not self.structure.children(chunk) for chunk in near.tolist()]]
        chunks = first = self._raster(near[near < len(self._asset.chunks)], window)
        if self.structure is not self._asset.structure:
            chunks = self._raster(near[family.holders(near) >= 0], window)
        if self._with_fringe and first.min() < 0 <= first.max():
            rows, columns = distance_transform_edt(
                first < 0, return_distances=False, return_indices=True
            )
            chunks = chunks[rows, columns]
        return chunks[tile.slices_in(window)].astype(np.int32)

    def _raster(self, chunks: Ints, window: Window) -> Ints:
        if not len(chunks):
            return np.full(window.shape, -1)
        found = self._detail.rasterize(self.structure.polygons.select(chunks), window)
        return np.append(chunks, -1)[found]
