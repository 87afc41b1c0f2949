"""A tile layer as pictures, and as the outlines of what is solid in it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from pytiled_parser import TileLayer

from ...psr import SceneError, Vec2
from ...systems.geometry import Geometry, moved, polygons_in
from ...systems.geometry.tracing import MAX_PIXELS
from ...systems.images.tile_image import TRANSPOSE, TileImage
from .figures import Tiles, flags_of
from .reader import ParsedMap, text

_BLOCK = 2048
"""Pixels along each side of one of the pictures of a layer that does not break."""
_MOST_PIXELS = 4 * MAX_PIXELS


class TileGrid:
    """In Tiled's pixels, from the layer's own origin."""

    def __init__(self, layer: TileLayer, parsed: ParsedMap, tiles: Tiles) -> None:
        """Raises `SceneError`."""
        notes = parsed.notes(layer)
        self._where = text("", notes.mark)
        self._cell = np.array(parsed.tile_size)
        self._cells, gids = self._filled_cells(layer, parsed.render_order)
        distinct, self._kinds = np.unique(gids, return_inverse=True)
        self._tiles = [tiles.get(gid, parsed.tilesets, notes) for gid in distinct.tolist()]
        self._flags = flags_of(distinct).tolist()
        sizes = [
            tile.region[2:][:: -1 if flags & TRANSPOSE else 1]
            for tile, flags in zip(self._tiles, self._flags, strict=True)
        ]
        self._sizes = np.array(sizes, np.int64).reshape(-1, 2)[self._kinds]
        offsets = np.array([tile.offset for tile in self._tiles], np.int64).reshape(-1, 2)
        # A tile stands on the bottom left corner of its cell.
        self._corners = (self._cells + (0, 1)) * self._cell - self._sizes * (0, 1)  # noqa: RUF005
        self._corners += offsets[self._kinds]

    def __len__(self) -> int:
        return len(self._cells)

    def _filled_cells(self, layer: TileLayer, order: str) -> tuple[np.ndarray, np.ndarray]:
        chunks: list[Any] = [(chunk.coordinates, chunk.data) for chunk in layer.chunks or ()]
        cells, gids = [], []
        for corner, rows in chunks or [((0, 0), layer.data)]:
            try:
                grid = np.array(rows or [[]], np.int64)
            except (ValueError, TypeError, OverflowError):
                raise SceneError.at(self._where, "the layer's data does not fit its size") from None
            cells.append(np.argwhere(grid)[:, ::-1] + np.array(corner, np.int64))
            gids.append(grid[grid != 0])
        filled = np.concatenate(cells)
        signs = (-1 if "left" in order else 1, -1 if "up" in order else 1)
        painting = np.lexsort((filled * signs).T)
        return filled[painting], np.concatenate(gids)[painting]

    def pictures(self, whole: bool) -> Iterator[tuple[Vec2, TileImage]]:
        """Each with its middle. Raises `SceneError` if they would be too large."""
        low, high = self._corners, self._corners + self._sizes
        windows = [(low.min(axis=0), high.max(axis=0))]
        if not whole:
            corners = [low, high - 1, np.column_stack([low[:, 0], high[:, 1] - 1])]
            corners.append(np.column_stack([high[:, 0] - 1, low[:, 1]]))
            blocks = np.unique(np.concatenate(corners) // _BLOCK, axis=0) * _BLOCK
            windows = [(block, block + _BLOCK) for block in blocks]
        limit, pixels = MAX_PIXELS if whole else _MOST_PIXELS, 0
        for start, end in windows:
            inside = np.flatnonzero(((high > start) & (low < end)).all(axis=1))
            start = np.maximum(start, low[inside].min(axis=0))
            size = (np.minimum(end, high[inside].max(axis=0)) - start).tolist()
            if (pixels := pixels + size[0] * size[1]) > limit:
                raise SceneError.at(self._where, f"the layer is over the limit of {limit:,} pixels")
            used, kinds = np.unique(self._kinds[inside], return_inverse=True)
            flags = np.array(self._flags)[self._kinds[inside]]
            placed = np.column_stack([kinds, low[inside] - start, flags]).astype(np.int32)
            tiles = [[t.file, t.region, t.color_key] for t in map(self._tiles.__getitem__, used)]
            yield Vec2(*size) / 2 + start.tolist(), TileImage(size, tiles, placed)

    def islands(self) -> list[Geometry]:
        """A tile fills its cell, unless the collision editor gave it a shape."""
        is_shaped = np.array([tile.solid is not None for tile in self._tiles])[self._kinds]
        shapes = list(self._runs(self._cells[~is_shaped]))
        for at in np.flatnonzero(is_shaped).tolist():
            tile, flags = self._tiles[self._kinds[at]], self._flags[self._kinds[at]]
            middle = self._corners[at] + self._sizes[at] / 2
            shapes.append(moved(tile.flipped(tile.solid, flags), middle))
        islands, _ = polygons_in(shapely.simplify(shapely.union_all(shapes), 1e-6))
        return sorted(islands, key=lambda island: island.bounds)

    def _runs(self, cells: np.ndarray) -> np.ndarray:
        """A box for each stretch of cells in a row."""
        cells = cells[np.lexsort(cells.T)]
        gaps = (np.diff(cells, axis=0) != (1, 0)).any(axis=1)
        starts, ends = (cells[np.r_[flags][: len(cells)]] for flags in ((True, gaps), (gaps, True)))
        boxes: np.ndarray = shapely.box(*(starts * self._cell).T, *((ends + 1) * self._cell).T)
        return boxes
