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
from ...systems.images.tile_image import TileImage
from .figures import as_placed, axis_order, collider_of, flags_of
from .looks import layer_clip, tile_image_entry
from .reader import MAX_CELLS, Layer, Map, Tile, text

_BLOCK_SIDE = 2048
"""A layer that does not break is drawn as pictures of at most this many pixels each way."""
_MOST_PIXELS = 4 * MAX_PIXELS


@dataclass
class Stamp:
    """A tile with its flips, as a cell shows it. All the cells with one gid share a stamp."""

    gid: int
    tile: Tile
    flags: int
    size: Vec2
    """It is drawn at this size in whole pixels, before it is flipped."""
    box: tuple[int, ...]
    """These are its left, top, right and bottom, from the cell's top left corner."""
    collider: Geometry | None
    """This is what the collision editor gave it, measured from its middle."""

    @property
    def scale(self) -> Vec2:
        """The factors by which the tile's picture is stretched."""
        return Vec2(*np.divide(self.size, self.tile.picture.size).tolist())


@dataclass
class Block:
    """A rectangle of a layer that is drawn as one picture."""

    start: np.ndarray
    size: np.ndarray
    cells: np.ndarray
    """These are the indices of the cells whose tiles reach into it."""

    @property
    def middle(self) -> Vec2:
        """The middle of the rectangle, in pixels."""
        return Vec2(*(self.start + self.size / 2).tolist())


def _make_stamp(tiled_map: Map, gid: int, tile: Tile) -> Stamp:
    flags = flags_of(gid)
    room = np.array(tiled_map.cell if tile.fits_grid else tile.picture.size)
    scale = tile.scale_in(Vec2(*room.tolist()))
    size = np.maximum(np.multiply(tile.picture.size, scale).round(), 1)
    axes = axis_order(flags)
    # The room stands on the bottom left corner of its cell, and the tile is centred in the room.
    corner = np.add((0, tiled_map.cell.y - room[axes][1]), (room - size)[axes] // 2)
    corner += np.multiply(tile.offset, scale).round()
    box = tuple(int(edge) for edge in (*corner, *(corner + size[axes])))
    collider = collider_of(tile, tiled_map)
    if collider:
        collider = as_placed(collider, scale, flags)
    return Stamp(gid, tile, flags, Vec2(*size.tolist()), box, collider)


class Cells:
    """The filled cells of a tile layer, in the order in which Tiled paints them.

    Positions are in Tiled's pixels, from the layer's own origin. An argument such as `is_shown` or
    `is_solid` has a flag for each stamp.
    """

    def __init__(self, layer: Layer, tiled_map: Map) -> None:
        """Raises `SceneError` if a tile is unknown or too large."""
        self._where = text("", layer.node.mark)
        self._cell_size = np.array(tiled_map.cell, np.int64)
        tiles = {}
        for gid in np.unique(layer.gids).tolist():
            if tile := tiled_map.tile(gid, tiled_map.tilesets, layer.node.mark):
                tiles[gid] = tile
        self.stamps = [_make_stamp(tiled_map, gid, tile) for gid, tile in tiles.items()]
        if any(abs(edge) > 2**31 for stamp in self.stamps for edge in stamp.box):
            raise self._too_large(_MOST_PIXELS)
        render_order = tiled_map.node.get("renderorder")
        signs = (-1 if "left" in render_order else 1, -1 if "up" in render_order else 1)
        order = np.lexsort((layer.cells * signs).T)
        order = order[np.isin(layer.gids[order], list(tiles))]
        self.places = layer.cells[order]
        """This has the column and row of each cell."""
        self.stamp_indices = np.searchsorted(np.array(list(tiles)), layer.gids[order])
        """This has the index in `stamps` of each cell's stamp."""
        stamp_boxes = np.array([stamp.box for stamp in self.stamps], np.int64).reshape(-1, 4)
        boxes = stamp_boxes[self.stamp_indices]
        cell_corners = self.places * self._cell_size
        self._top_lefts = cell_corners + boxes[:, :2]
        self._bottom_rights = cell_corners + boxes[:, 2:]

    def __len__(self) -> int:
        return len(self.places)

    def middle(self, index: int) -> Vec2:
        """Returns the middle of a cell's tile, as it is drawn."""
        return Vec2(*((self._top_lefts[index] + self._bottom_rights[index]) / 2).tolist())

    def _too_large(self, limit: int) -> LimitError:
        return LimitError.at(self._where, f"the layer is over the limit of {limit:,} pixels")

    def single_block(self) -> Block:
        """Returns one block that holds the whole layer. Raises `SceneError` if it is too large."""
        start = self._top_lefts.min(axis=0)
        size = self._bottom_rights.max(axis=0) - start
        if size.prod(dtype=float) > MAX_PIXELS:
            raise self._too_large(MAX_PIXELS)
        return Block(start, size, np.arange(len(self)))

    def blocks(self) -> Iterator[Block]:
        """Cuts the layer along a coarse grid, and returns the blocks column by column.

        Each block is trimmed to its tiles. Raises `SceneError` if they would be too large.
        """
        cells, corners = self._overlaps()
        is_new_block = np.r_[True, np.diff(corners, axis=0).any(axis=1)]
        firsts = np.flatnonzero(is_new_block)
        tiles_start = np.minimum.reduceat(self._top_lefts[cells], firsts)
        tiles_end = np.maximum.reduceat(self._bottom_rights[cells], firsts)
        starts = np.maximum(corners[firsts], tiles_start)
        sizes = np.minimum(corners[firsts] + _BLOCK_SIDE, tiles_end) - starts
        if sizes.prod(axis=1).sum() > _MOST_PIXELS:
            raise self._too_large(_MOST_PIXELS)
        return map(Block, starts, sizes, np.split(cells, firsts[1:]))

    def _overlaps(self) -> tuple[np.ndarray, np.ndarray]:
        """Returns a cell's index and a block's corner wherever a tile reaches into a block.

        The pairs are sorted by block.
        """
        first_blocks = self._top_lefts // _BLOCK_SIDE
        spans = (self._bottom_rights - 1) // _BLOCK_SIDE - first_blocks + 1
        if spans.prod(axis=1, dtype=float).sum() > 4 * MAX_CELLS:
            raise self._too_large(_MOST_PIXELS)
        counts = spans.prod(axis=1)
        cells = np.arange(len(self)).repeat(counts)
        steps = np.divmod(ranges(np.zeros_like(counts), counts), spans[cells, 1])
        blocks = first_blocks[cells] + np.column_stack(steps)
        order = np.lexsort(blocks.T[::-1])
        return cells[order], blocks[order] * _BLOCK_SIDE

    def _shown_in(self, block: Block, is_shown: np.ndarray) -> np.ndarray:
        cells: np.ndarray = block.cells[is_shown[self.stamp_indices[block.cells]]]
        return cells

    def _stamps_of(self, cells: np.ndarray) -> tuple[list[Stamp], np.ndarray]:
        """Returns the stamps that some cells use, and each cell's index among those."""
        used, indices = np.unique(self.stamp_indices[cells], return_inverse=True)
        return [self.stamps[index] for index in used.tolist()], indices

    def picture(self, block: Block, is_shown: np.ndarray) -> TileImage:
        """Returns the image of the tiles that are shown in a block."""
        cells = self._shown_in(block, is_shown)
        stamps, indices = self._stamps_of(cells)
        flags = np.array([stamp.flags for stamp in stamps], np.int64)[indices]
        corners = self._top_lefts[cells] - block.start
        placed = np.column_stack([indices, corners, flags]).astype(np.int32)
        tiles = [tile_image_entry(stamp.tile.picture, stamp.size) for stamp in stamps]
        return TileImage(block.size.tolist(), tiles, placed)

    def animations(self, block: Block, is_shown: np.ndarray) -> dict[str, Any] | None:
        """Returns the fields of a block's `animated_tiles`, or None if it has no such tiles.

        A tile that reaches into several blocks belongs to the one with its top left corner.
        """
        cells = self._shown_in(block, is_shown)
        cells = cells[(self._top_lefts[cells] >= block.start).all(axis=1)]
        stamps, indices = self._stamps_of(cells)
        if not stamps:
            return None
        top_lefts = self._top_lefts[cells] - block.middle
        bottom_rights = self._bottom_rights[cells] - block.middle
        return {
            "clips": [layer_clip(stamp.tile, stamp.size, stamp.flags) for stamp in stamps],
            "cells": np.column_stack([indices, top_lefts, bottom_rights]),
        }

    def islands(self, is_solid: np.ndarray, by_row: bool = False) -> list[Geometry]:
        """Returns a polygon for each connected group of solid tiles, from left to right.

        A tile fills its cell, unless the collision editor gave it a shape. With `by_row`, no
        group reaches into another row, so that each row has a top.
        """
        is_shaped = np.array([stamp.collider is not None for stamp in self.stamps])
        is_full_cell = (is_solid & ~is_shaped)[self.stamp_indices]
        is_shaped_cell = (is_solid & is_shaped)[self.stamp_indices]
        shapes = list(self._row_boxes(self.places[is_full_cell]))
        rows = [round(shape.bounds[1] / self._cell_size[1]) for shape in shapes] if by_row else []
        for index in np.flatnonzero(is_shaped_cell).tolist():
            collider = self.stamps[self.stamp_indices[index]].collider
            shapes.append(moved(collider, self.middle(index)))
            rows.append(self.places.item(index, 1))
        groups: dict[int, list[Geometry]] = {}
        for index, shape in enumerate(shapes):
            groups.setdefault(rows[index] if by_row else 0, []).append(shape)
        unions = [shapely.simplify(shapely.union_all(group), 1e-6) for group in groups.values()]
        islands = [island for union in unions for island in polygons_in(union)[0]]
        return sorted(islands, key=lambda island: island.bounds)

    def _row_boxes(self, places: np.ndarray) -> np.ndarray:
        """Returns a box for each unbroken stretch of these cells in a row."""
        places = places[np.lexsort(places.T)]
        is_gap = (np.diff(places, axis=0) != (1, 0)).any(axis=1)
        # The slices matter only when there are no cells at all.
        firsts = places[np.r_[True, is_gap][: len(places)]]
        lasts = places[np.r_[is_gap, True][: len(places)]]
        top_lefts = firsts * self._cell_size
        bottom_rights = (lasts + 1) * self._cell_size
        boxes: np.ndarray = shapely.box(*top_lefts.T, *bottom_rights.T)
        return boxes
