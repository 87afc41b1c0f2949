"""Where a layer's tiles lie, as pictures and as the outlines of what is solid."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from ...psr import Vec2
from ...psr.errors import LimitError
from ...systems.geometry import Geometry, moved, polygons_in
from ...systems.geometry.polygons import ranges
from ...systems.geometry.tracing import MAX_PIXELS
from ...systems.images.tile_image import TRANSPOSE, TileImage
from .figures import as_placed, collider_of, flags_of
from .looks import layer_clip, piece_of
from .reader import MAX_CELLS, Layer, Map, Tile, text

_BLOCK = 2048
"""Pixels along each side of one of the pictures of a layer that does not break."""
_MOST_PIXELS = 4 * MAX_PIXELS


@dataclass
class Stamp:
    """A tile with its flips, as a cell shows it."""

    gid: int
    tile: Tile
    flags: int
    size: Vec2
    """In whole pixels, before it is flipped."""
    box: tuple[int, ...]
    """Left, top, right and bottom, from the cell's top left corner."""
    collider: Geometry | None
    """From its middle."""

    @property
    def scale(self) -> Vec2:
        return Vec2(*np.divide(self.size, self.tile.picture.size).tolist())


@dataclass
class Block:
    """A part of a layer that is one picture."""

    start: np.ndarray
    size: np.ndarray
    cells: np.ndarray
    """The places of those that reach into it."""

    @property
    def middle(self) -> Vec2:
        return Vec2(*(self.start + self.size / 2).tolist())


def _stamp(holder: Map, gid: int, tile: Tile) -> Stamp:
    flags, cell = flags_of(gid), holder.cell
    room = np.array(cell if tile.fits_grid else tile.picture.size)
    scale = tile.scale_in(Vec2(*room.tolist()))
    size = np.maximum(np.multiply(tile.picture.size, scale).round(), 1)
    order = slice(None, None, -1 if flags & TRANSPOSE else 1)
    # A tile stands on the bottom left corner of its cell.
    corner = np.add((0, cell.y - room[order][1]), (room - size)[order] // 2)
    corner += np.multiply(tile.offset, scale).round()
    box = tuple(int(each) for each in (*corner, *corner + size[order]))
    solid = collider_of(tile, holder)
    return Stamp(
        gid, tile, flags, Vec2(*size.tolist()), box, solid and as_placed(solid, scale, flags)
    )


class Cells:
    """In Tiled's pixels, from the layer's own origin, and in the order of painting."""

    def __init__(self, layer: Layer, holder: Map) -> None:
        """Raises `SceneError`."""
        self._where = text("", layer.node.mark)
        self._cell = np.array(holder.cell, np.int64)
        order = holder.node.get("renderorder")
        signs = (-1 if "left" in order else 1, -1 if "up" in order else 1)
        tiles = {
            gid: tile
            for gid in np.unique(layer.gids).tolist()
            if (tile := holder.tile(gid, holder.tilesets, layer.node.mark))
        }
        self.stamps = [_stamp(holder, gid, tile) for gid, tile in tiles.items()]
        if self.stamps and max(max(map(abs, own.box)) for own in self.stamps) > 2**31:
            raise self._too_large(_MOST_PIXELS)
        painting = np.lexsort((layer.cells * signs).T)
        painting = painting[np.isin(layer.gids[painting], list(tiles))]
        self.places = layer.cells[painting]
        """The column and row of each."""
        self.kinds = np.searchsorted(np.array(list(tiles)), layer.gids[painting])
        """The place of each one's stamp."""
        boxes = np.array([own.box for own in self.stamps], np.int64).reshape(-1, 4)[self.kinds]
        self._low, self._high = (boxes[:, at : at + 2] + self.places * self._cell for at in (0, 2))

    def __len__(self) -> int:
        return len(self.places)

    def middle(self, at: int) -> Vec2:
        """Of a cell's tile, as it is drawn."""
        return Vec2(*((self._low[at] + self._high[at]) / 2).tolist())

    def _too_large(self, limit: int) -> LimitError:
        return LimitError.at(self._where, f"the layer is over the limit of {limit:,} pixels")

    def whole(self) -> Block:
        """Raises `SceneError` if it would be too large."""
        start = self._low.min(axis=0)
        size = self._high.max(axis=0) - start
        if size.prod(dtype=float) > MAX_PIXELS:
            raise self._too_large(MAX_PIXELS)
        return Block(start, size, np.arange(len(self)))

    def blocks(self) -> Iterator[Block]:
        """Column by column. Raises `SceneError` if they would be too large."""
        first = self._low // _BLOCK
        spans = (self._high - 1) // _BLOCK - first + 1
        if spans.prod(axis=1, dtype=float).sum() > 4 * MAX_CELLS:
            raise self._too_large(_MOST_PIXELS)
        counts = spans.prod(axis=1)
        cells = np.arange(len(self)).repeat(counts)
        steps = np.divmod(ranges(np.zeros_like(counts), counts), spans[cells, 1])
        blocks = first[cells] + np.column_stack(steps)
        order = np.lexsort(blocks.T[::-1])
        cells, blocks = cells[order], blocks[order] * _BLOCK
        firsts = np.flatnonzero(np.r_[True, np.diff(blocks, axis=0).any(axis=1)])
        starts = np.maximum(blocks[firsts], np.minimum.reduceat(self._low[cells], firsts))
        ends = np.minimum(blocks[firsts] + _BLOCK, np.maximum.reduceat(self._high[cells], firsts))
        if (ends - starts).prod(axis=1).sum() > _MOST_PIXELS:
            raise self._too_large(_MOST_PIXELS)
        return map(Block, starts, ends - starts, np.split(cells, firsts[1:]))

    def picture(self, block: Block, is_shown: np.ndarray) -> TileImage:
        """`is_shown` says so of each stamp."""
        inside = block.cells[is_shown[self.kinds[block.cells]]]
        used, kinds = np.unique(self.kinds[inside], return_inverse=True)
        stamps = [self.stamps[at] for at in used.tolist()]
        flags = np.array([own.flags for own in stamps], np.int64)[kinds]
        placed = np.column_stack([kinds, self._low[inside] - block.start, flags]).astype(np.int32)
        tiles = [piece_of(own.tile.picture, own.size) for own in stamps]
        return TileImage(block.size.tolist(), tiles, placed)

    def animations(self, block: Block, is_shown: np.ndarray) -> dict[str, Any] | None:
        """The fields of `animated_tiles`, for those whose top left corners are in a block."""
        inside = block.cells[is_shown[self.kinds[block.cells]]]
        inside = inside[(self._low[inside] >= block.start).all(axis=1)]
        used, kinds = np.unique(self.kinds[inside], return_inverse=True)
        stamps = [self.stamps[at] for at in used.tolist()]
        edges = [own[inside] - block.middle for own in (self._low, self._high)]
        clips = [layer_clip(own.tile, own.size, own.flags) for own in stamps]
        return {"clips": clips, "cells": np.column_stack([kinds, *edges])} if clips else None

    def islands(self, is_solid: np.ndarray) -> list[Geometry]:
        """A tile fills its cell, unless the collision editor gave it a shape."""
        is_shaped = np.array([own.collider is not None for own in self.stamps])
        shapes = list(self._runs(self.places[(is_solid & ~is_shaped)[self.kinds]]))
        for at in np.flatnonzero((is_solid & is_shaped)[self.kinds]).tolist():
            shapes.append(moved(self.stamps[self.kinds[at]].collider, self.middle(at)))
        islands, _ = polygons_in(shapely.simplify(shapely.union_all(shapes), 1e-6))
        return sorted(islands, key=lambda island: island.bounds)

    def _runs(self, cells: np.ndarray) -> np.ndarray:
        """A box for each stretch of cells in a row."""
        cells = cells[np.lexsort(cells.T)]
        gaps = (np.diff(cells, axis=0) != (1, 0)).any(axis=1)
        starts, ends = (cells[np.r_[flags][: len(cells)]] for flags in ((True, gaps), (gaps, True)))
        boxes: np.ndarray = shapely.box(*(starts * self._cell).T, *((ends + 1) * self._cell).T)
        return boxes
