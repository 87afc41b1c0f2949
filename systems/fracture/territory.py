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
"""Keeps the numbers of the lattice's rows and columns above 0."""
_REACH = _OFFSET - 2
"""Cells from the origin. The lattice has no numbers for those beyond."""
_ROW_STEP = 2 * _OFFSET + 37
_HEXAGON = np.array([(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)])


class Shares(NamedTuple):
    """What each cell has of an area."""

    cells: Ints
    """An asset's chunk, or a number below 0 for a cell of the lattice."""
    shapes: Any


def cell_size(asset: Asset) -> float:
    """The side of a square with the area of a cell of the lattice."""
    return math.sqrt(asset.chunks.area[asset._support].mean())


def shares_within(asset: Asset, area: Geometry) -> Shares:
    """For the asset's own cells. One that the area covers is given as it is."""
    cells = asset.structure.chunks_in(area.bounds)
    cells = cells[asset.chunks.support[cells]]
    return _shares(cells, asset.structure.shapes(cells), area)


def shares_beyond(asset: Asset, area: Geometry, within: Shares) -> Shares:
    """For the lattice, which has all that the asset's own cells do not."""
    if math.isclose(shapely.area(within.shapes).sum(), area.area, rel_tol=1e-10):
        return Shares(within.cells[:0], within.shapes[:0])
    if len(within.cells):
        area = difference(area, united(asset.structure.shapes(within.cells), 0))
    size = cell_size(asset)
    if area.is_empty or max(map(abs, area.bounds)) > _REACH * size:
        return Shares(within.cells[:0], within.shapes[:0])
    return _shares(*_lattice(area.bounds, size), area)


def _shares(cells: Ints, shapes: Any, area: Geometry) -> Shares:
    shapely.prepare(area)
    is_touched = shapely.intersects(area, shapes)
    cells, shapes = cells[is_touched], shapes[is_touched]
    is_cut = ~shapely.covers(area, shapes)
    shapes[is_cut] = intersection(shapes[is_cut], area)
    return Shares(cells, shapes)


def _lattice(box: tuple[float, ...], size: float) -> tuple[Ints, Any]:
    """Hexagons with their corners moved about, which are the same whatever the box."""
    left, top, right, bottom = (math.floor(each / size) for each in box)
    columns, rows = (own.ravel() for own in np.mgrid[left - 1 : right + 2, top - 1 : bottom + 2])
    across = (2 * columns + rows % 2)[:, None] + _HEXAGON[:, 0]
    down = rows[:, None] + _HEXAGON[:, 1]
    noise = (across * 73_856_093 ^ down * 19_349_663) % 1_000_003
    x = across / 2 + (noise % 101 / 100 - 0.5) * 0.26
    y = down + np.where((across + down) % 2, -1, 1) / 6 + (noise % 103 / 102 - 0.5) * 0.3
    numbers = -1 - ((rows + _OFFSET) * _ROW_STEP + columns + _OFFSET)
    return numbers, shapely.polygons(np.stack([x, y], axis=2) * size)


def tiled(area: Geometry, size: float) -> Any:
    """An area cut along a lattice with cells of that size. Some pieces may be in several parts."""
    return _shares(*_lattice(area.bounds, size), area).shapes
