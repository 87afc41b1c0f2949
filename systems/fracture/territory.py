"""The cells that new matter is cut along: an asset's own chunks, and a lattice around them.

Every chunk that a family grows lies in one cell, which is its forebear. So matter that comes back
joins what is left in its cell, and the number of chunks does not follow the family's history.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import shapely

from ..geometry import Geometry, Ints, difference, intersection, united
from .asset import Asset

_OFFSET = 1 << 24
"""Adding this keeps the numbers of the lattice's rows and columns above 0."""
_REACH = _OFFSET - 2
"""The lattice has numbers only for cells that are at most this many from the origin."""
_ROW_STEP = 2 * _OFFSET + 37
_HEXAGON = np.array([(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)])
"""These are a cell's six corners, in half columns across and in rows down."""


class Shares(NamedTuple):
    """Holds the part of an area that lies in each of some cells."""

    cells: Ints
    """Each is an asset's chunk, or a number below 0 for a cell of the lattice."""
    shapes: Any


def cell_size(asset: Asset) -> float:
    """Returns the size of a lattice cell, which is that of an average support chunk."""
    return math.sqrt(asset.chunks.area[asset._support].mean())


def shares_within(asset: Asset, area: Geometry) -> Shares:
    """Returns the shares of an area that lie in the asset's support chunks."""
    cells = asset.structure.chunks_in(area.bounds)
    cells = cells[asset.chunks.support[cells]]
    return _shares(cells, asset.structure.shapes(cells), area)


def shares_beyond(asset: Asset, area: Geometry, within: Shares) -> Shares:
    """Returns the shares of an area that lie in the lattice, given those `within` the asset."""
    if math.isclose(shapely.area(within.shapes).sum(), area.area, rel_tol=1e-10):
        return Shares(within.cells[:0], within.shapes[:0])
    if len(within.cells):
        area = difference(area, united(asset.structure.shapes(within.cells), 0))
    size = cell_size(asset)
    if area.is_empty or max(map(abs, area.bounds)) > _REACH * size:
        return Shares(within.cells[:0], within.shapes[:0])
    return _shares(*_lattice(area.bounds, size), area)


def _shares(cells: Ints, shapes: Any, area: Geometry) -> Shares:
    """Clips cells to an area. A cell that the area covers keeps its exact shape."""
    shapely.prepare(area)
    is_touched = shapely.intersects(area, shapes)
    cells = cells[is_touched]
    shapes = shapes[is_touched]
    is_cut = ~shapely.covers(area, shapes)
    shapes[is_cut] = intersection(shapes[is_cut], area)
    return Shares(cells, shapes)


def _lattice(box: tuple[float, ...], size: float) -> tuple[Ints, Any]:
    """Returns the numbers and the polygons of the lattice's cells around a box.

    The cells are laid like bricks, and bent into uneven hexagons. Each corner is moved by a hash of
    its place, so neighbours agree on it, and a cell is the same whatever the box.
    """
    left, top, right, bottom = (math.floor(side / size) for side in box)
    columns, rows = np.mgrid[left - 1 : right + 2, top - 1 : bottom + 2].reshape(2, -1)
    across = (2 * columns + rows % 2)[:, None] + _HEXAGON[:, 0]
    down = rows[:, None] + _HEXAGON[:, 1]
    hashes = (across * 73_856_093 ^ down * 19_349_663) % 1_000_003
    jitter_x = (hashes % 101 / 100 - 0.5) * 0.26
    jitter_y = (hashes % 103 / 102 - 0.5) * 0.3
    zigzag = np.where((across + down) % 2, -1, 1) / 6
    corners = np.stack([across / 2 + jitter_x, down + zigzag + jitter_y], axis=2)
    numbers = -1 - ((rows + _OFFSET) * _ROW_STEP + columns + _OFFSET)
    return numbers, shapely.polygons(corners * size)


def cut_along_lattice(area: Geometry, size: float) -> Any:
    """Returns an area's pieces in a lattice with cells of that size. Some may be multipolygons."""
    return _shares(*_lattice(area.bounds, size), area).shapes
